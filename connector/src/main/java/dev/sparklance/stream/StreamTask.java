package dev.sparklance.stream;

import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.write.Reshaping;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * What Spark sends to one task of a micro-batch. Each piece is read from the version that added it.
 */
record StreamTask(List<Piece> pieces) implements InputPartition {
  record Piece(VersionView view, Split split) implements Serializable {
    PartitionReader<ColumnarBatch> open() {
      SplitReader reader = new SplitReader(view.spec(), split);
      Reshaping reshaping = view.reshaping();
      return reshaping == null ? reader : new Reshaped(reader, reshaping);
    }
  }

  static final class Readers implements PartitionReaderFactory {
    private static final long serialVersionUID = 1;

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return new ChainedReader<>(((StreamTask) partition).pieces(), Piece::open);
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("Lance scans are columnar");
    }
  }

  /** Copies the rows of a version from before a change of schema into the stream's columns. */
  private static final class Reshaped implements PartitionReader<ColumnarBatch> {
    private final SplitReader source;
    private final UnaryOperator<InternalRow> reshape;
    private final RowToColumnConverter converter;
    private final OnHeapColumnVector[] vectors;
    private final ColumnarBatch batch;

    Reshaped(SplitReader source, Reshaping reshaping) {
      StructType columns = reshaping.target().asNullable();
      this.source = source;
      this.reshape = reshaping.compile();
      this.converter = new RowToColumnConverter(columns);
      this.vectors = OnHeapColumnVector.allocateColumns(1, columns);
      this.batch = new ColumnarBatch(vectors);
    }

    @Override
    public boolean next() {
      if (!source.next()) {
        return false;
      }
      Arrays.stream(vectors).forEach(OnHeapColumnVector::reset);
      source
          .get()
          .rowIterator()
          .forEachRemaining(row -> converter.convert(reshape.apply(row), vectors));
      batch.setNumRows(source.get().numRows());
      return true;
    }

    @Override
    public ColumnarBatch get() {
      return batch;
    }

    @Override
    public void close() {
      source.close();
      batch.close();
    }
  }
}
