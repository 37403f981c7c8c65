package dev.sparklance.scan.plan;

import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.task.Projection;
import dev.sparklance.table.DataFragment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** Cuts a read into splits of about equal cost: big fragments are cut, and small ones packed. */
public final class SplitPlanner {
  /** What opening a fragment costs, and the least work worth a task, both as bytes read. */
  private static final long OPEN_COST = 64 << 10;

  private static final long LEAST_SPLIT_COST = 512 << 10;

  /** What Spark spends on a row, however narrow it is. */
  private static final long ROW_COST = 16;

  private final ReadSpec spec;
  private final RowWidth width;

  public SplitPlanner(ReadSpec spec) {
    this.spec = spec;
    this.width = new RowWidth(spec.snapshot().schema(), new Projection(spec));
  }

  public List<Split> planAll() {
    return planWindow(0, ReadSpec.NO_LIMIT);
  }

  /** Splits for the live rows from one position in the table up to another. */
  public List<Split> planWindow(long start, long end) {
    return spec.snapshot().capabilities().canSplit()
        ? pack(slices(fragment -> true, start, end))
        : List.of(new Split(List.of()));
  }

  /** Splits for the rows of some fragments. */
  public List<Split> planFragments(Collection<DataFragment> fragments) {
    Set<Integer> ids = fragments.stream().map(DataFragment::id).collect(Collectors.toSet());
    return pack(slices(fragment -> ids.contains(fragment.id()), 0, ReadSpec.NO_LIMIT));
  }

  /** The bytes that the read would return with no filter or limit. */
  public long estimateBytes() {
    if (!spec.snapshot().capabilities().listsFragments()) {
      return spec.snapshot().countRows() * width.estimate(0);
    }
    return spec.snapshot().fragments().stream()
        .map(Split.Extent::of)
        .mapToLong(fragment -> fragment.liveRows() * width.estimate(fragment.bytesPerRow()))
        .sum();
  }

  private List<Split.Slice> slices(Predicate<DataFragment> wanted, long start, long end) {
    List<Split.Slice> slices = new ArrayList<>();
    long position = 0;
    Optional<Set<Integer>> chosen = spec.options().find(Settings.FRAGMENTS);
    for (DataFragment fragment : spec.snapshot().fragments()) {
      long rows = spec.isSelective() || isLegacy() ? fragment.storedRows() : fragment.liveRows();
      long from = Math.max(0, start - position);
      long to = Math.min(rows, end - position);
      if (from < to
          && wanted.test(fragment)
          && chosen.map(ids -> ids.contains(fragment.id())).orElse(true)) {
        slices.add(new Split.Slice(Split.Extent.of(fragment), from, to, to - from == rows));
      }
      position += fragment.liveRows();
    }
    return slices;
  }

  private List<Split> pack(List<Split.Slice> slices) {
    long target = targetCost(slices.stream().mapToLong(this::cost).sum());
    // Each part of a cut fragment evaluates a filter on all of it, so that takes a greater gain.
    long slack = spec.isSelective() ? target / 2 : target / 10;
    boolean canCut = spec.isSelective() ? spec.snapshot().capabilities().canFilter() : !isLegacy();
    List<Split> splits = new ArrayList<>();
    List<Split.Slice> current = new ArrayList<>();
    long room = target;
    Deque<Split.Slice> pending = new ArrayDeque<>(slices);
    while (!pending.isEmpty()) {
      Split.Slice slice = pending.pop();
      long cut = slice.from() + Math.max(1, (room - OPEN_COST) / rowCost(slice));
      if (canCut && cost(slice) > room + slack && cut < slice.to()) {
        pending.push(new Split.Slice(slice.fragment(), cut, slice.to(), false));
        slice = new Split.Slice(slice.fragment(), slice.from(), cut, false);
      }
      current.add(slice);
      room -= cost(slice);
      if (pending.isEmpty() || room <= 0 || (room <= slack && cost(pending.element()) > 2 * room)) {
        splits.add(new Split(List.copyOf(current)));
        current.clear();
        // What this split leaves undone goes to the next, lest it end up as one more task.
        room = target + Math.max(0, room);
      }
    }
    return splits;
  }

  private long targetCost(long total) {
    long cores = SparkSession.active().sparkContext().defaultParallelism();
    long bySize = ceilDiv(total, SQLConf.get().filesMaxPartitionBytes());
    long splits =
        Math.max(bySize, Math.min(ceilDiv(bySize, cores) * cores, total / LEAST_SPLIT_COST));
    return ceilDiv(total, Math.max(1, splits));
  }

  private long cost(Split.Slice slice) {
    return OPEN_COST + (slice.to() - slice.from()) * rowCost(slice);
  }

  private long rowCost(Split.Slice slice) {
    return Math.max(ROW_COST, width.estimate(slice.fragment().bytesPerRow()));
  }

  /** A legacy fragment's count of deleted rows may be wrong, so it is only ever read whole. */
  private boolean isLegacy() {
    return !spec.snapshot().capabilities().countsLiveRows();
  }

  private static long ceilDiv(long dividend, long divisor) {
    return (dividend + divisor - 1) / divisor;
  }
}
