package dev.sparklance.scan.task;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.ColumnVectorUtils;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Returns a single row, which it works out from a split. */
abstract class OneRowReader implements PartitionReader<ColumnarBatch> {

  private final ConstantColumnVector[] columns;
  private boolean done;
  private CustomTaskMetric[] metrics = {};

  OneRowReader(List<DataType> types) {
    columns =
        types.stream()
            .map(type -> new ConstantColumnVector(1, type))
            .toArray(ConstantColumnVector[]::new);
  }

  abstract InternalRow compute();

  final void forEachBatch(ReadSpec spec, Split split, Consumer<ColumnarBatch> visitor) {
    try (SplitReader reader = new SplitReader(spec, split)) {
      while (reader.next()) {
        visitor.accept(reader.get());
      }
      metrics = reader.currentMetricsValues();
    }
  }

  @Override
  public final boolean next() {
    if (done) {
      return false;
    }
    done = true;
    InternalRow row = compute();
    for (int i = 0; i < columns.length; i++) {
      ColumnVectorUtils.populate(columns[i], row, i);
    }
    return true;
  }

  @Override
  public final ColumnarBatch get() {
    return new ColumnarBatch(columns, 1);
  }

  @Override
  public final CustomTaskMetric[] currentMetricsValues() {
    return metrics;
  }

  @Override
  public final void close() {}
}
