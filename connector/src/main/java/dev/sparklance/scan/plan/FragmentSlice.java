package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import java.io.Serializable;
import java.util.List;

/** A run of one fragment's rows, from one position up to another. */
public record FragmentSlice(FragmentSummary fragment, Counting counting, long from, long to)
    implements Serializable {
  /** What the positions count. Lance skips to a live row, but filters by a stored row's offset. */
  public enum Counting {
    LIVE_ROWS,
    STORED_ROWS;

    long rowsOf(FragmentSummary fragment) {
      return this == LIVE_ROWS ? fragment.liveRows() : fragment.storedRows();
    }
  }

  public static FragmentSlice allOf(FragmentSummary fragment) {
    return new FragmentSlice(fragment, Counting.LIVE_ROWS, 0, fragment.liveRows());
  }

  /** All rows of the fragments that these slices lie in. */
  public static List<FragmentSlice> widened(List<FragmentSlice> slices) {
    return slices.stream()
        .map(FragmentSlice::fragment)
        .distinct()
        .map(FragmentSlice::allOf)
        .toList();
  }

  public boolean isWhole() {
    return from == 0 && to == counting.rowsOf(fragment);
  }

  public long rows() {
    return to - from;
  }

  public FragmentSlice between(long start, long end) {
    return new FragmentSlice(fragment, counting, start, end);
  }

  /** The same rows, by their offsets. That may take a read of the deletion file. */
  public FragmentSlice stored(Snapshot snapshot) {
    if (counting == Counting.STORED_ROWS) {
      return this;
    }
    return isWhole()
        ? new FragmentSlice(fragment, Counting.STORED_ROWS, 0, fragment.storedRows())
        : new FragmentSlice(
            fragment,
            Counting.STORED_ROWS,
            fragment.offsetOf(snapshot, from),
            fragment.offsetOf(snapshot, to - 1) + 1);
  }

  /** The same rows, by their positions among the live ones. */
  public FragmentSlice live(Snapshot snapshot) {
    return counting == Counting.LIVE_ROWS
        ? this
        : new FragmentSlice(
            fragment,
            Counting.LIVE_ROWS,
            fragment.liveRowsBefore(snapshot, from),
            fragment.liveRowsBefore(snapshot, to));
  }
}
