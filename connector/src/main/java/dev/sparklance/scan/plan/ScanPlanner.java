package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.decode.Decodable;
import dev.sparklance.scan.task.AccessPath;
import dev.sparklance.scan.task.Projection;
import dev.sparklance.table.DataFragment;
import java.util.List;

/**
 * The driver's steps of a read: skip fragments, and split what is left among tasks. Each task then
 * chooses its own {@link AccessPath}.
 */
public final class ScanPlanner {

  private final ReadSpec spec;
  private final Snapshot snapshot;
  private final RowWidth width;
  private final Skipping skipping;

  public ScanPlanner(ReadSpec spec) {
    this.spec = spec;
    snapshot = spec.snapshot();
    width = new RowWidth(snapshot.schema(), new Projection(spec));
    skipping = new Skipping(spec);
  }

  public Skipping skipping() {
    return skipping;
  }

  /** Splits for the places that may hold a row of the read, by statistics and by indexes. */
  public List<Split> plan() {
    if (!snapshot.capabilities().canSplit()) {
      return planAll();
    }
    ReadSpec left = skipping.leftIn(skipping.fragments());
    FragmentPruner pruner = new FragmentPruner(left, skipping.fragments());
    return Split.keeping(
        splitter(left).split(skipping.fragments().stream().filter(pruner::mayMatch).toList()),
        pruner::mayMatch);
  }

  /** Splits for the whole table, but for the fragments that statistics rule out. */
  public List<Split> planAll() {
    return snapshot.capabilities().canSplit()
        ? planFragments(snapshot.fragments())
        : List.of(Split.WHOLE_TABLE);
  }

  /** Splits for the live rows from one position in the table up to another. */
  public List<Split> planWindow(long start, long end) {
    return snapshot.capabilities().canSplit()
        ? splitter(spec).split(snapshot.fragments(), start, end)
        : List.of(Split.WHOLE_TABLE);
  }

  /** Splits for some fragments, but for those that statistics rule out. */
  public List<Split> planFragments(List<DataFragment> fragments) {
    return splitter(spec).split(skipping.among(fragments));
  }

  /**
   * The bytes that the read would return if every row passed in the fragments that it does not
   * skip.
   */
  public long estimateBytes() {
    return skipping.applies() ? bytesOf(skipping.fragments()) : estimateTableBytes();
  }

  /** The bytes that the read would return with no filter or limit. */
  public long estimateTableBytes() {
    return snapshot.capabilities().listsFragments()
        ? bytesOf(snapshot.fragments())
        : snapshot.countRows() * width.estimate(0);
  }

  private long bytesOf(List<DataFragment> fragments) {
    return fragments.stream()
        .map(FragmentSummary::of)
        .mapToLong(fragment -> fragment.liveRows() * width.estimate(fragment.bytesPerRow()))
        .sum();
  }

  private SplitPlanner splitter(ReadSpec read) {
    SplitPlanner.Capacity capacity = capacity();
    long leastWidth =
        spec.options()
            .find(Settings.MAX_ROWS_PER_TASK)
            .map(rows -> capacity.mostSplitBytes() / rows)
            .orElse(0L);
    return new SplitPlanner(
        snapshot.capabilities(),
        read.isSelective(),
        Decodable.includes(read),
        fragment -> Math.max(leastWidth, width.estimate(fragment.bytesPerRow())),
        spec.costs(),
        capacity);
  }

  private SplitPlanner.Capacity capacity() {
    SplitPlanner.Capacity session = SplitPlanner.Capacity.ofSession();
    if (snapshot.table().location().isLocal()) {
      return session;
    }
    long stored = snapshot.fragments().stream().mapToLong(DataFragment::bytes).sum();
    // The files' sizes leave out blobs, and old writers recorded none.
    boolean isKnown = stored > 0 && new Projection(spec).blobColumns() == 0;
    return session.onObjectStore(
        isKnown ? (double) estimateTableBytes() / stored : 1, spec.costs());
  }
}
