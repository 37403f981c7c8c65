package dev.sparklance.commit.conflict;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/** The commits that others made between the version a statement read and the latest. */
public final class ConcurrentCommits {
  public enum Kind {
    /** Changes neither rows nor columns. */
    BOOKKEEPING,
    /** Adds rows, having read none. */
    APPEND,
    /** Moves rows. */
    COMPACTION,
    /** Inserts, updates or deletes rows, or alters columns, in ways that only the versions show. */
    CHANGE,
    /** Replaces all rows. */
    OVERWRITE
  }

  public record Step(long version, Kind kind, String operation) {
    @Override
    public String toString() {
      return "a concurrent %s (version %d)".formatted(operation, version);
    }
  }

  private ConcurrentCommits() {}

  public static List<Step> steps(Snapshot base, Snapshot latest) {
    if (latest.isSameVersion(base)) {
      return List.of();
    }
    if (latest.version() <= base.version() || !base.stillExists()) {
      throw new ConflictException(
          base.table(),
          "a cleanup, or a DROP and re-creation, that removed the version it had read");
    }
    return LongStream.rangeClosed(base.version() + 1, latest.version())
        .mapToObj(version -> step(base.table(), version))
        .toList();
  }

  static Snapshot snapshot(TableRef table, long version) {
    return Snapshot.find(table, version).orElseThrow(() -> cleanedUp(table, version));
  }

  private static Step step(TableRef table, long version) {
    History.Origin origin =
        History.origin(table, version).orElseThrow(() -> cleanedUp(table, version));
    String operation = CommitNote.operation(origin);
    return switch (origin.operation()) {
      case "Append" -> new Step(version, Kind.APPEND, operation);
      case "Rewrite" -> new Step(version, Kind.COMPACTION, "compaction");
      case "CreateIndex", "ReserveFragments", "UpdateConfig" ->
          new Step(version, Kind.BOOKKEEPING, operation);
      case "Overwrite", "Restore" -> new Step(version, Kind.OVERWRITE, operation);
      default ->
          new Step(
              version,
              Set.of("overwrite", "truncate").contains(operation) ? Kind.OVERWRITE : Kind.CHANGE,
              operation);
    };
  }

  private static ConflictException cleanedUp(TableRef table, long version) {
    return new ConflictException(
        table,
        "a concurrent commit (version %d) whose record a cleanup has removed".formatted(version));
  }
}
