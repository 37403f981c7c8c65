package dev.sparklance.commit.conflict;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.ref.History;
import dev.sparklance.table.TableMetadata;
import java.util.Optional;
import java.util.Set;

/**
 * A commit that another writer made while a statement ran. Nothing of it is read until it is asked
 * for.
 */
public interface ConcurrentCommit {
  enum Kind {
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

  long version();

  /** What its transaction says, unless a cleanup has removed that. */
  Optional<History.Origin> findOrigin();

  /** Like the methods below, this throws a conflict if a cleanup has removed what it needs. */
  History.Origin origin();

  TableMetadata before();

  TableMetadata after();

  default Kind kind() {
    return switch (origin().operation()) {
      case "Append" -> Kind.APPEND;
      case "Rewrite" -> Kind.COMPACTION;
      case "CreateIndex", "ReserveFragments", "UpdateConfig" -> Kind.BOOKKEEPING;
      case "Overwrite", "Restore" -> Kind.OVERWRITE;
      default ->
          Set.of("overwrite", "truncate").contains(statement()) ? Kind.OVERWRITE : Kind.CHANGE;
    };
  }

  /** The statement that made it, in lower case. */
  default String statement() {
    return CommitNote.operation(origin());
  }

  /** The commit as a conflict names it. */
  default String describe() {
    return "a concurrent %s (version %d)"
        .formatted(kind() == Kind.COMPACTION ? "compaction" : statement(), version());
  }
}
