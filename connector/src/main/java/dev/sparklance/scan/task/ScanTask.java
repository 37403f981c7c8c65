package dev.sparklance.scan.task;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Measure;
import dev.sparklance.scan.plan.Split;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.HasPartitionKey;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** What Spark sends to one reading task. */
public sealed interface ScanTask extends InputPartition {
  Split split();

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

  /** Returns one row of aggregates, which begin at {@code start}. */
  record Measures(ReadSpec spec, Split split, List<Measure> measures, @Nullable Object[] start)
      implements ScanTask {

    @Override
    public PartitionReader<ColumnarBatch> open() {
      return new MeasuresReader(this);
    }
  }

  /** A task that has all the rows of one key. */
  record Keyed(ScanTask task, InternalRow partitionKey) implements ScanTask, HasPartitionKey {

    @Override
    public Split split() {
      return task.split();
    }

    @Override
    public PartitionReader<ColumnarBatch> open() {
      return task.open();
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
