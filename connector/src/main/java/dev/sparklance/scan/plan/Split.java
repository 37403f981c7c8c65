package dev.sparklance.scan.plan;

import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The rows that one task reads. */
public record Split(List<ScanRange> ranges) implements Serializable {
  public static final Split WHOLE_TABLE = new Split(List.of(new ScanRange.WholeTable()));
  public static final Split NO_ROWS = new Split(List.of());

  public static Split of(DataFragment fragment) {
    return of(List.of(fragment));
  }

  public static Split of(List<DataFragment> fragments) {
    return ofSlices(ScanRange.Fragments.of(fragments).slices());
  }

  public static Split ofSlices(List<FragmentSlice> slices) {
    return new Split(ScanRange.of(slices));
  }

  /** These splits, with each fragment whole, in the one that had the most of it. */
  public static List<Split> uncut(List<Split> splits) {
    Map<Integer, FragmentSlice> largest =
        splits.stream()
            .flatMap(split -> split.slices().stream())
            .collect(
                Collectors.toMap(
                    slice -> slice.fragment().id(),
                    slice -> slice,
                    BinaryOperator.maxBy(Comparator.comparingLong(FragmentSlice::rows))));
    return keeping(splits, slice -> slice.equals(largest.get(slice.fragment().id()))).stream()
        .map(split -> ofSlices(FragmentSlice.widened(split.slices())))
        .toList();
  }

  /** These splits with only some of their slices, and without those that have none left. */
  static List<Split> keeping(List<Split> splits, Predicate<FragmentSlice> wanted) {
    return splits.stream()
        .map(split -> split.slices().stream().filter(wanted).toList())
        .filter(slices -> !slices.isEmpty())
        .map(Split::ofSlices)
        .toList();
  }

  public List<FragmentSlice> slices() {
    return ranges.stream().flatMap(range -> range.slices().stream()).toList();
  }

  public Set<Integer> fragmentIds() {
    return slices().stream().map(slice -> slice.fragment().id()).collect(Collectors.toSet());
  }
}
