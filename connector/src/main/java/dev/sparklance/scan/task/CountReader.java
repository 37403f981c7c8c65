package dev.sparklance.scan.task;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Returns one row: the number of rows in a split. That of a whole table takes no read. */
final class CountReader implements PartitionReader<ColumnarBatch> {
  private final ReadSpec spec;
  private final Split split;
  private final ConstantColumnVector count = new ConstantColumnVector(1, DataTypes.LongType);
  private boolean done;
  private CustomTaskMetric[] metrics = {};

  CountReader(ReadSpec spec, Split split) {
    this.spec = spec;
    this.split = split;
  }

  @Override
  public boolean next() {
    if (done) {
      return false;
    }
    done = true;
    ReadPath.COUNT.log(spec.snapshot());
    count.setLong(
        split.equals(Split.WHOLE_TABLE) && spec.filter().keepsAll()
            ? spec.snapshot().countRows()
            : countMatches());
    return true;
  }

  private long countMatches() {
    long matches = 0;
    try (SplitReader reader = new SplitReader(spec, split)) {
      while (reader.next()) {
        matches += reader.get().numRows();
      }
      metrics = reader.currentMetricsValues();
    }
    return matches;
  }

  @Override
  public ColumnarBatch get() {
    return new ColumnarBatch(new ColumnVector[] {count}, 1);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return metrics;
  }

  @Override
  public void close() {}
}
