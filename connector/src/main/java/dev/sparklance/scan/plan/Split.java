package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.StoredFiles;
import dev.sparklance.engine.format.DeletionFiles;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.StoredFile;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that one task reads.
 *
 * @param slices none for a table so old that it can only be read whole
 */
public record Split(List<Slice> slices) implements Serializable {
  /** All of one fragment. */
  public static Split of(DataFragment fragment) {
    return of(List.of(fragment));
  }

  /** All of these fragments. */
  public static Split of(List<DataFragment> fragments) {
    return new Split(fragments.stream().map(Extent::of).map(Slice::allOf).toList());
  }

  /** These splits, with each fragment whole, in the one that had the most of it. */
  public static List<Split> uncut(List<Split> splits) {
    Map<Integer, Slice> largest =
        splits.stream()
            .flatMap(split -> split.slices().stream())
            .collect(
                Collectors.toMap(
                    slice -> slice.fragment().id(),
                    slice -> slice,
                    BinaryOperator.maxBy(Comparator.comparingLong(Slice::rows))));
    return splits.stream()
        .map(
            split ->
                split.slices().stream()
                    .filter(slice -> slice.equals(largest.get(slice.fragment().id())))
                    .map(slice -> Slice.allOf(slice.fragment()))
                    .toList())
        .filter(slices -> !slices.isEmpty())
        .map(Split::new)
        .toList();
  }

  /**
   * A run of one fragment's rows. The bounds count live rows, or stored rows in a selective read.
   */
  public record Slice(Extent fragment, long from, long to, boolean whole) implements Serializable {
    public static Slice allOf(Extent fragment) {
      return new Slice(fragment, 0, fragment.liveRows(), true);
    }

    /** All rows of the fragments that these slices lie in. */
    public static List<Slice> widened(List<Slice> slices) {
      return slices.stream().map(slice -> allOf(slice.fragment())).toList();
    }

    public long rows() {
      return to - from;
    }
  }

  /** What a task needs to know of a fragment. */
  public record Extent(
      int id, long liveRows, long storedRows, long bytesPerRow, @Nullable StoredFile deletionFile)
      implements Serializable {
    public static Extent of(DataFragment fragment) {
      return new Extent(
          fragment.id(),
          fragment.liveRows(),
          fragment.storedRows(),
          fragment.bytes() / Math.max(1, fragment.storedRows()),
          fragment.deletionFile().orElse(null));
    }

    public boolean hasDeletions() {
      return liveRows < storedRows;
    }

    /** Whether {@link #deleted} can be had. */
    public boolean knowsDeletions(Snapshot snapshot) {
      return deletionFile == null || StoredFiles.canOpen(snapshot, deletionFile);
    }

    public RoaringBitmap deleted(Snapshot snapshot) {
      return deletionFile == null
          ? new RoaringBitmap()
          : DeletionFiles.read(snapshot, deletionFile);
    }

    /** The offset of the n-th live row. */
    public long offsetOf(Snapshot snapshot, long liveRow) {
      return RoaringBitmap.flip(deleted(snapshot), 0, storedRows).select((int) liveRow);
    }

    public long liveRowsBefore(Snapshot snapshot, long offset) {
      return offset - deleted(snapshot).rangeCardinality(0, offset);
    }
  }
}
