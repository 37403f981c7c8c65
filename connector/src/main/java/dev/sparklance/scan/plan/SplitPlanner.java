package dev.sparklance.scan.plan;

import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableCapabilities;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Cuts fragments into splits of about equal cost: big ones are cut, and small ones packed. It reads
 * nothing.
 */
public final class SplitPlanner {
  /**
   * What Spark offers a read.
   *
   * @param cores the tasks that can run at once
   * @param leastCutBytes the least work for which a fragment is cut
   */
  public record Capacity(long cores, long mostSplitBytes, long leastCutBytes) {
    public static Capacity ofSession() {
      return new Capacity(
          SparkSession.active().sparkContext().defaultParallelism(),
          SQLConf.get().filesMaxPartitionBytes(),
          0);
    }

    /**
     * A scan waits for a store when it starts, and then reads ahead. So there the scans are fewer:
     * the limit is on stored bytes, as for Parquet, and small fragments stay whole.
     *
     * @param compression the bytes that are decoded for each one that is stored
     */
    Capacity onObjectStore(double compression, CostModel costs) {
      double scale = Math.max(1, Math.min(CostModel.MOST_SPLIT_COMPRESSION, compression));
      return new Capacity(cores, (long) (mostSplitBytes * scale), costs.storeDelayBytes());
    }
  }

  private final TableCapabilities table;
  private final boolean selective;
  private final boolean decoded;
  private final ToLongFunction<FragmentSummary> rowBytes;
  private final CostModel costs;
  private final Capacity capacity;

  /**
   * @param selective whether Lance picks or orders the rows
   * @param decoded whether the JVM decodes them
   * @param rowBytes the width of what is read from each row of a fragment
   */
  public SplitPlanner(
      TableCapabilities table,
      boolean selective,
      boolean decoded,
      ToLongFunction<FragmentSummary> rowBytes,
      CostModel costs,
      Capacity capacity) {
    this.table = table;
    this.selective = selective;
    this.decoded = decoded;
    this.rowBytes = rowBytes;
    this.costs = costs;
    this.capacity = capacity;
  }

  public List<Split> split(List<DataFragment> fragments) {
    return split(fragments, 0, Long.MAX_VALUE);
  }

  /** Splits for the live rows from one position among these fragments' rows up to another. */
  public List<Split> split(List<DataFragment> fragments, long start, long end) {
    FragmentSlice.Counting counting =
        selective || !table.countsLiveRows()
            ? FragmentSlice.Counting.STORED_ROWS
            : FragmentSlice.Counting.LIVE_ROWS;
    List<FragmentSlice> slices = new ArrayList<>();
    long position = 0;
    for (DataFragment fragment : fragments) {
      FragmentSummary summary = FragmentSummary.of(fragment);
      long from = Math.max(0, start - position);
      long to = Math.min(counting.rowsOf(summary), end - position);
      if (from < to) {
        slices.add(new FragmentSlice(summary, counting, from, to));
      }
      position += fragment.liveRows();
    }
    return pack(slices);
  }

  private List<Split> pack(List<FragmentSlice> slices) {
    long target = targetCost(slices.stream().mapToLong(this::cost).sum());
    // For each part of a cut fragment lance-core filters all of it, so that takes a greater gain.
    long slack =
        Math.max(capacity.leastCutBytes(), selective && !decoded ? target / 2 : target / 10);
    boolean canCut = selective ? table.canFilter() : table.countsLiveRows();
    List<Split> splits = new ArrayList<>();
    List<FragmentSlice> current = new ArrayList<>();
    long room = target;
    Deque<FragmentSlice> pending = new ArrayDeque<>(slices);
    while (!pending.isEmpty()) {
      FragmentSlice slice = pending.pop();
      long cut = slice.from() + Math.max(1, (room - costs.fragmentOpenBytes()) / rowCost(slice));
      if (canCut && cost(slice) > room + slack && cut < slice.to()) {
        pending.push(slice.between(cut, slice.to()));
        slice = slice.between(slice.from(), cut);
      }
      current.add(slice);
      room -= cost(slice);
      if (pending.isEmpty() || room <= 0 || (room <= slack && cost(pending.element()) > 2 * room)) {
        splits.add(Split.ofSlices(current));
        current.clear();
        // What this split leaves undone goes to the next, lest it end up as one more task.
        room = target + Math.max(0, room);
      }
    }
    return splits;
  }

  private long targetCost(long total) {
    long bySize = ceilDiv(total, capacity.mostSplitBytes());
    long splits =
        Math.max(
            bySize,
            Math.min(
                ceilDiv(bySize, capacity.cores()) * capacity.cores(),
                total / costs.leastSplitBytes()));
    return ceilDiv(total, Math.max(1, splits));
  }

  private long cost(FragmentSlice slice) {
    return costs.fragmentOpenBytes() + slice.rows() * rowCost(slice);
  }

  private long rowCost(FragmentSlice slice) {
    return Math.max(CostModel.LEAST_ROW_BYTES, rowBytes.applyAsLong(slice.fragment()));
  }

  private static long ceilDiv(long dividend, long divisor) {
    return (dividend + divisor - 1) / divisor;
  }
}
