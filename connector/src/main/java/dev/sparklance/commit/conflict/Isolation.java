package dev.sparklance.commit.conflict;

import dev.sparklance.engine.ConflictException;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import java.util.List;
import java.util.Optional;

/** Decides whether a statement that read a table can be ordered after the commits made since. */
public final class Isolation {
  private final TableRef table;
  private final ReadSet reads;

  /** The first blind append that no row-level change has followed yet. */
  private Optional<ConcurrentCommit> firstAppend = Optional.empty();

  public Isolation(TableRef table, ReadSet reads) {
    this.table = table;
    this.reads = reads;
  }

  /** Checks the next commit. */
  public void check(ConcurrentCommit commit) {
    switch (commit.kind()) {
      case OVERWRITE -> throw conflict(commit.describe());
      case CHANGE -> checkChange(commit);
      case APPEND -> firstAppend = firstAppend.or(() -> Optional.of(commit));
      case BOOKKEEPING, COMPACTION -> {}
    }
  }

  private void checkChange(ConcurrentCommit commit) {
    TableMetadata before = commit.before();
    TableMetadata after = commit.after();
    if (!after.schema().storesLike(before.schema())) {
      throw conflict(
          "a concurrent change of the table's schema (version %d)".formatted(commit.version()));
    }
    if (changesReadSet(before, after)) {
      throw conflict(commit.describe() + " of rows that it had read");
    }
    // Alone, an append is ordered after us. But this change may have seen it, and precedes us.
    if (firstAppend.isPresent()
        && count(before, FragmentDiff.between(firstAppend.get().before(), before).added()) > 0) {
      throw conflict("an append of rows that it would have read, followed by " + commit.describe());
    }
    firstAppend = Optional.empty();
  }

  private boolean changesReadSet(TableMetadata before, TableMetadata after) {
    FragmentDiff diff = FragmentDiff.between(before, after);

    return count(after, diff.added()) > 0
        || count(before, diff.removed()) > 0
        || diff.withOtherDeletions().stream()
            .anyMatch(fragment -> reads.isDeletedIn(before, after, fragment))
        || diff.rewritten().stream()
            .anyMatch(fragment -> reads.isRewrittenIn(before, after, fragment));
  }

  private long count(TableMetadata version, List<DataFragment> fragments) {
    return fragments.isEmpty() ? 0 : reads.countIn(version, fragments);
  }

  private ConflictException conflict(String met) {
    return new ConflictException(table, met);
  }
}
