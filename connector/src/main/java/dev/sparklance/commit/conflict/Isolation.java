package dev.sparklance.commit.conflict;

import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** Decides whether a statement that read a table can be ordered after the commits made since. */
public final class Isolation {
  private final Snapshot base;
  private final ReadSet reads;
  private Snapshot checked;

  /** The version before the first blind append that no row-level change has followed yet. */
  private OptionalLong beforeAppends = OptionalLong.empty();

  public Isolation(Snapshot base, ReadSet reads) {
    this.base = base;
    this.reads = reads;
    this.checked = base;
  }

  /** Checks the commits since the last call. */
  public void check(Snapshot latest) {
    for (ConcurrentCommits.Step step : ConcurrentCommits.steps(checked, latest)) {
      switch (step.kind()) {
        case OVERWRITE -> throw conflict(step.toString());
        case CHANGE -> checkChange(step);
        case APPEND -> beforeAppends = OptionalLong.of(beforeAppends.orElse(step.version() - 1));
        case BOOKKEEPING, COMPACTION -> {}
      }
    }
    checked = latest;
  }

  private void checkChange(ConcurrentCommits.Step step) {
    Snapshot before = ConcurrentCommits.snapshot(base.table(), step.version() - 1);
    Snapshot after = ConcurrentCommits.snapshot(base.table(), step.version());
    if (!after.schema().storesLike(before.schema())) {
      throw conflict(
          "a concurrent change of the table's schema (version %d)".formatted(step.version()));
    }
    if (addsToReadSet(before, after)
        || removesFromReadSet(before, after)
        || rewritesReadSet(before, after)) {
      throw conflict(step + " of rows that it had read");
    }
    // Alone, an append is ordered after us. But this change may have seen it, and precedes us.
    if (beforeAppends.isPresent()
        && addsToReadSet(
            ConcurrentCommits.snapshot(base.table(), beforeAppends.getAsLong()), before)) {
      throw conflict("an append of rows that it would have read, followed by " + step);
    }
    beforeAppends = OptionalLong.empty();
  }

  private boolean addsToReadSet(Snapshot before, Snapshot after) {
    return count(after, missingFrom(before, after)) > 0;
  }

  private boolean removesFromReadSet(Snapshot before, Snapshot after) {
    if (count(before, missingFrom(after, before)) > 0) {
      return true;
    }
    return count(before, withOtherDeletions(before, after))
        != count(after, withOtherDeletions(after, before));
  }

  private long count(Snapshot snapshot, List<DataFragment> fragments) {
    return fragments.isEmpty() ? 0 : reads.countIn(snapshot, fragments);
  }

  private boolean rewritesReadSet(Snapshot before, Snapshot after) {
    Map<Integer, DataFragment> earlier = before.fragmentsById();
    return after.fragments().stream()
        .filter(
            fragment ->
                !earlier.getOrDefault(fragment.id(), fragment).files().equals(fragment.files()))
        .anyMatch(fragment -> reads.isRewrittenIn(before, after, fragment.id()));
  }

  private static List<DataFragment> missingFrom(Snapshot one, Snapshot other) {
    Set<Integer> ids = one.fragmentsById().keySet();
    return other.fragments().stream().filter(fragment -> !ids.contains(fragment.id())).toList();
  }

  private static List<DataFragment> withOtherDeletions(Snapshot one, Snapshot other) {
    Map<Integer, DataFragment> others = other.fragmentsById();
    return one.fragments().stream()
        .filter(
            fragment ->
                others.containsKey(fragment.id())
                    && !others.get(fragment.id()).hasSameDeletions(fragment))
        .toList();
  }

  private ConflictException conflict(String met) {
    return new ConflictException(base.table(), met);
  }
}
