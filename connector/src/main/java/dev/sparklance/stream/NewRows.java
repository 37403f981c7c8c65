package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Optional;

/** The fragments that each version gives a stream, in an order that is the same on every run. */
final class NewRows {
  private final TableRef table;
  private final VersionView.Maker columns;
  private final boolean skipChanges;

  NewRows(TableRef table, VersionView.Maker columns, boolean skipChanges) {
    this.table = table;
    this.columns = columns;
    this.skipChanges = skipChanges;
  }

  /** Refuses a version that changed rows, unless those are skipped. */
  List<DataFragment> of(Snapshot snapshot, Position stream) {
    if (stream.whole && snapshot.version() == stream.first) {
      return snapshot.fragments();
    }
    Optional<Snapshot> before =
        snapshot.version() == 1 ? Optional.empty() : Optional.of(version(snapshot.version() - 1));
    VersionDiff diff = VersionDiff.of(before, snapshot, columns);
    if (diff.onlyAdds()) {
      return diff.added();
    }
    if (skipChanges) {
      return List.of();
    }
    throw Refusal.unsupported(
        table,
        "version %d (%s) updated or deleted rows, and a stream can only add them. Set the option skip_change_commits to pass over such versions, or read them with lance_changes."
            .formatted(snapshot.version(), diff.operation()));
  }

  Snapshot version(long version) {
    return Snapshot.find(table, version)
        .orElseThrow(
            () ->
                Refusal.versionNotFound(
                    table,
                    "version %d, which the stream needs, has been cleaned up. Start again with a new checkpointLocation, and keep versions for longer than a stream may lag."
                        .formatted(version)));
  }

  /** Refuses a position that was not reached in this table. */
  void requireOwn(Position position, Snapshot latest) {
    if (!position.isIn(latest)
        && (position.version > latest.version() || !position.isIn(version(position.version)))) {
      throw Refusal.invalidCheckpoint(
          table,
          "the checkpoint is at version %d of another table, or of one that has been dropped. Give a new checkpointLocation."
              .formatted(position.version));
    }
  }
}
