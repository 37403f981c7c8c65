package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/**
 * What each version gives a stream. That is a list of portions, the same on every run, and a {@link
 * Position} counts them. The first are the fragments that the version added.
 */
abstract class Feed {
  /** Some of a version's portions. {@code to} may be {@link Position#ALL}. */
  record Span(Snapshot version, int from, int to) {
    <T> List<T> of(List<T> portions) {
      return portions.subList(
          Math.min(from, portions.size()),
          to == Position.ALL ? portions.size() : Math.min(to, portions.size()));
    }
  }

  final TableRef table;

  Feed(TableRef table) {
    this.table = table;
  }

  /** About the rows in each portion. Refuses a version that the stream cannot take. */
  abstract List<Long> portions(Snapshot version, Position stream);

  /** Whether a micro-batch may end between two of a version's portions. */
  abstract boolean mayCut(Snapshot version, Position stream);

  abstract InputPartition[] plan(List<Span> spans, Position stream);

  abstract PartitionReaderFactory readers();

  /** Whether the stream starts with all the rows of this version. */
  static boolean isReadWhole(Snapshot version, Position stream) {
    return stream.whole && version.version() == stream.first;
  }

  final Optional<Snapshot> before(Snapshot version) {
    return version.version() == 1 ? Optional.empty() : Optional.of(version(version.version() - 1));
  }

  final Snapshot version(long version) {
    return Snapshot.find(table, version)
        .orElseThrow(
            () ->
                Refusal.versionNotFound(
                    table,
                    "version %d, which the stream needs, has been cleaned up. Start again with a new checkpointLocation, and keep versions for longer than a stream may lag."
                        .formatted(version)));
  }

  /** Refuses a position that was not reached in this table. */
  final void requireOwn(Position position, Snapshot latest) {
    if (!position.isIn(latest)
        && (position.version > latest.version() || !position.isIn(version(position.version)))) {
      throw Refusal.invalidCheckpoint(
          table,
          "the checkpoint is at version %d of another table, or of one that has been dropped. Give a new checkpointLocation."
              .formatted(position.version));
    }
  }
}
