package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.task.AccessPath;
import dev.sparklance.scan.task.Projection;
import dev.sparklance.table.DataFragment;
import java.util.List;

/**
 * The driver's steps of a read: prune the fragments, and split what is left among tasks. Each task
 * then chooses its own {@link AccessPath}.
 */
public final class ScanPlanner {
  private final ReadSpec spec;
  private final Snapshot snapshot;
  private final RowWidth width;
  private final SplitPlanner splitter;

  public ScanPlanner(ReadSpec spec) {
    this.spec = spec;
    snapshot = spec.snapshot();
    width = new RowWidth(snapshot.schema(), new Projection(spec));
    splitter =
        new SplitPlanner(
            snapshot.capabilities(),
            spec.isSelective(),
            fragment -> width.estimate(fragment.bytesPerRow()),
            spec.costs(),
            SplitPlanner.Capacity.ofSession());
  }

  /** Splits for the places that may hold a row of the read. */
  public List<Split> plan() {
    if (!snapshot.capabilities().canSplit()) {
      return planAll();
    }
    FragmentPruner pruner = new FragmentPruner(spec);
    return Split.keeping(splitter.split(pruner.fragments()), pruner::mayMatch);
  }

  /** Splits for every row. */
  public List<Split> planAll() {
    return planWindow(0, ReadSpec.NO_LIMIT);
  }

  /** Splits for the live rows from one position in the table up to another. */
  public List<Split> planWindow(long start, long end) {
    return snapshot.capabilities().canSplit()
        ? splitter.split(snapshot.fragments(), start, end)
        : List.of(Split.WHOLE_TABLE);
  }

  /** Splits for every row of some fragments. */
  public List<Split> planFragments(List<DataFragment> fragments) {
    return splitter.split(fragments);
  }

  /** The bytes that the read would return with no filter or limit. */
  public long estimateBytes() {
    if (!snapshot.capabilities().listsFragments()) {
      return snapshot.countRows() * width.estimate(0);
    }
    return snapshot.fragments().stream()
        .map(FragmentSummary::of)
        .mapToLong(fragment -> fragment.liveRows() * width.estimate(fragment.bytesPerRow()))
        .sum();
  }
}
