package dev.sparklance.scan.task;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What Spark sends to one reading task. */
public sealed interface ScanTask extends InputPartition {
  PartitionReader<ColumnarBatch> open();

  /** Returns the rows of a split. */
  record Rows(ReadSpec spec, Split split) implements ScanTask {
    @Override
    public PartitionReader<ColumnarBatch> open() {
      return new SplitReader(spec, split);
    }
  }

  /** Returns only their number. */
  record Count(ReadSpec spec, Split split) implements ScanTask {
    @Override
    public PartitionReader<ColumnarBatch> open() {
      return new CountReader(spec, split);
    }
  }

  /** Everything is in the task, since runtime filters arrive after Spark has taken the factory. */
  final class Readers implements PartitionReaderFactory {
    private static final long serialVersionUID = 1;

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return ((ScanTask) partition).open();
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("Lance scans are columnar");
    }
  }
}
