package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.scan.ReadSpec;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;

/** Fetches rows by id. */
public final class RowFetcher {
  private final ReadSpec spec;

  /** {@code spec} gives the version and the columns. */
  public RowFetcher(ReadSpec spec) {
    this.spec = spec;
  }

  /** Visits the rows in the order of their ids. A row is valid only during its visit. */
  public void forEachRow(List<Long> rowIds, Consumer<InternalRow> visitor) {
    forEachRow(RowRefs.of(rowIds), visitor);
  }

  public void forEachRow(RowRefs rows, Consumer<InternalRow> visitor) {
    long fetched = 0;
    try (PartReader parts = new PartReader(spec.snapshot())) {
      parts.add(FetchPart.of(spec, rows, Math.max(1, rows.size())));
      while (parts.next()) {
        fetched += parts.get().numRows();
        parts.get().rowIterator().forEachRemaining(visitor);
      }
    }
    if (fetched != rows.size()) {
      throw new IllegalStateException(
          "Lance returned %d of %d rows of %s".formatted(fetched, rows.size(), spec.snapshot()));
    }
  }
}
