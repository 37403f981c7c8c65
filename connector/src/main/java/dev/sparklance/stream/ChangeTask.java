package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import java.util.List;
import java.util.function.BiFunction;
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
      ChangeTask task = (ChangeTask) partition;
      return task.read(
          (version, run) -> new ChangeReader(version, run, task.updates, !task.onlyInserts));
    }
  }

  /** {@code open} gets each run, and the version that made it. */
  <T> PartitionReader<T> read(BiFunction<Snapshot, ChangePiece.Run, PartitionReader<T>> open) {
    return new ChainedReader<>(
        pieces,
        piece ->
            new ChainedReader<>(
                piece.runs().stream()
                    .filter(run -> !onlyInserts || run.type() == ChangePiece.Type.INSERT)
                    .toList(),
                run -> open.apply(piece.version(), run)));
  }
}
