package dev.sparklance.scan.task;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * What Spark sends to one reading task.
 *
 * @param counting whether to return the number of rows instead of the rows
 */
public record ScanTask(ReadSpec spec, Split split, boolean counting) implements InputPartition {
  /** Everything is in the task, since runtime filters arrive after Spark has taken the factory. */
  public static final class Readers implements PartitionReaderFactory {
    private static final long serialVersionUID = 1;

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      ScanTask task = (ScanTask) partition;
      return task.counting()
          ? new CountReader(task.spec(), task.split())
          : new SplitReader(task.spec(), task.split());
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("Lance scans are columnar");
    }
  }
}
