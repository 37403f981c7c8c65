package dev.sparklance.read;

import dev.sparklance.engine.Batches;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Fetches rows by id. */
public final class RowFetcher {
  private final ReadSpec spec;
  private final Projection projection;

  /** {@code spec} gives the version and the columns. */
  public RowFetcher(ReadSpec spec) {
    this.spec = spec;
    this.projection = new Projection(spec, false);
  }

  /** Visits the rows in the order of their ids. A row is valid only during its visit. */
  public void forEachRow(List<Long> rowIds, Consumer<InternalRow> visitor) {
    long fetched = 0;
    try (Batches batches = Batches.take(spec.snapshot(), rowIds, projection.paths())) {
      while (batches.next()) {
        fetched += batches.rows();
        try (ColumnarBatch batch = projection.present(batches)) {
          batch.rowIterator().forEachRemaining(visitor);
        }
      }
    }
    if (fetched != rowIds.size()) {
      throw new IllegalStateException(
          "Lance returned %d of %d rows of %s".formatted(fetched, rowIds.size(), spec.snapshot()));
    }
  }
}
