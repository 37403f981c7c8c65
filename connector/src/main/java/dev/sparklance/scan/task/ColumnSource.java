package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.table.ColumnNames;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Makes one of Spark's columns out of what Lance returns. */
public interface ColumnSource {
  List<String> ROW_ID = List.of(ColumnNames.ROW_ID);
  List<String> ROW_ADDRESS = List.of(ColumnNames.ROW_ADDRESS);

  /** What Lance must be asked for. */
  List<List<String>> paths();

  /** The column for the current batch. It is closed before the next. */
  ColumnVector column(Batches batch);

  static ColumnSource of(List<String> path, Function<Batches, ColumnVector> column) {
    return new ColumnSource() {
      @Override
      public List<List<String>> paths() {
        return List.of(path);
      }

      @Override
      public ColumnVector column(Batches batch) {
        return column.apply(batch);
      }
    };
  }
}
