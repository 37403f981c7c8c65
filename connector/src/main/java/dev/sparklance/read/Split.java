package dev.sparklance.read;

import dev.sparklance.engine.DataFragment;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/**
 * The rows that one task reads.
 *
 * @param slices none for a table so old that it can only be read whole
 */
public record Split(List<Slice> slices) implements Serializable {
  /** All of one fragment. */
  public static Split of(DataFragment fragment) {
    return new Split(List.of(new Slice(Extent.of(fragment), 0, fragment.liveRows(), true)));
  }

  /** These splits, with each fragment whole, in the one that had the most of it. */
  static List<Split> uncut(List<Split> splits) {
    Map<Integer, Slice> largest =
        splits.stream()
            .flatMap(split -> split.slices().stream())
            .collect(
                Collectors.toMap(
                    slice -> slice.fragment().id(),
                    slice -> slice,
                    BinaryOperator.maxBy(
                        Comparator.comparingLong(slice -> slice.to() - slice.from()))));
    return splits.stream()
        .map(
            split ->
                split.slices().stream()
                    .filter(slice -> slice.equals(largest.get(slice.fragment().id())))
                    .map(slice -> new Slice(slice.fragment(), 0, slice.fragment().liveRows(), true))
                    .toList())
        .filter(slices -> !slices.isEmpty())
        .map(Split::new)
        .toList();
  }

  /**
   * A run of one fragment's rows. The bounds count live rows, or stored rows in a selective read.
   */
  public record Slice(Extent fragment, long from, long to, boolean whole) implements Serializable {}

  /** What a task needs to know of a fragment. */
  public record Extent(int id, long liveRows, long bytesPerRow) implements Serializable {
    static Extent of(DataFragment fragment) {
      return new Extent(
          fragment.id(),
          fragment.liveRows(),
          fragment.bytes() / Math.max(1, fragment.storedRows()));
    }
  }
}
