package dev.sparklance.stream;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/**
 * What Spark sends to one task that reads changes.
 *
 * @param onlyInserts whether it returns just the inserted rows, without a label
 */
record ChangeTask(List<ChangePiece> pieces, UpdatePairs updates, boolean onlyInserts)
    implements InputPartition {
  static final class Readers implements PartitionReaderFactory {
    private static final long serialVersionUID = 1;

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return ((ChangeTask) partition).read();
    }
  }

  private PartitionReader<InternalRow> read() {
    return new ChainedReader<>(
        pieces,
        piece ->
            new ChainedReader<>(
                piece.runs().stream()
                    .filter(run -> !onlyInserts || run.type() == ChangePiece.Type.INSERT)
                    .toList(),
                run -> new ChangeReader(piece.version(), run, updates, !onlyInserts)));
  }
}
