package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.scan.ReadSpec;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads a single Lance file, such as a data file that is not committed yet. */
public final class FileRows {
  private FileRows() {}

  /** Visits each row, in the columns of {@code spec}. A row is valid only during its visit. */
  public static void forEach(
      ReadSpec spec, String path, int batchRows, Consumer<InternalRow> visitor) {
    try (Batches batches = Batches.ofFile(spec.snapshot(), path, batchRows)) {
      while (batches.next()) {
        ColumnVector[] columns =
            Arrays.stream(spec.columns().fields())
                .map(
                    column ->
                        Projection.whole(spec, List.of(column.name()), column.dataType())
                            .column(batches))
                .toArray(ColumnVector[]::new);
        new ColumnarBatch(columns, batches.rows()).rowIterator().forEachRemaining(visitor);
      }
    }
  }
}
