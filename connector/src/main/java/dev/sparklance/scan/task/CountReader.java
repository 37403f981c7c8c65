package dev.sparklance.scan.task;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Returns one row: the number of rows in a split. With no filter, that reads no data. */
final class CountReader implements PartitionReader<ColumnarBatch> {
  private final ReadSpec spec;
  private final Split split;
  private final ConstantColumnVector count = new ConstantColumnVector(1, DataTypes.LongType);
  private boolean done;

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
    count.setLong(spec.filter() == null ? spec.snapshot().countRows() : countMatches());
    return true;
  }

  private long countMatches() {
    long matches = 0;
    try (SplitReader reader = new SplitReader(spec, split)) {
      while (reader.next()) {
        matches += reader.get().numRows();
      }
    }
    return matches;
  }

  @Override
  public ColumnarBatch get() {
    return new ColumnarBatch(new ColumnVector[] {count}, 1);
  }

  @Override
  public void close() {}
}
