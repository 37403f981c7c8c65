package dev.sparklance.scan.plan;

import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The rows that one of Lance's scans can cover. */
public sealed interface ScanRange extends Serializable {
  /** What is known of its rows. */
  List<FragmentSlice> slices();

  /** The fragments that Lance is to read, or nothing for all. */
  default Optional<List<Integer>> fragmentIds() {
    return Optional.of(slices().stream().map(slice -> slice.fragment().id()).toList());
  }

  default long rows() {
    return slices().stream().mapToLong(FragmentSlice::rows).sum();
  }

  /** Joins each run of whole fragments. */
  static List<ScanRange> of(List<FragmentSlice> slices) {
    List<ScanRange> ranges = new ArrayList<>();
    for (int start = 0, end; start < slices.size(); start = end) {
      FragmentSlice first = slices.get(start);
      for (end = start + 1; first.isWhole() && end < slices.size() && slices.get(end).isWhole(); ) {
        end++;
      }
      ranges.add(
          first.isWhole()
              ? new Fragments(List.copyOf(slices.subList(start, end)))
              : new FragmentPart(first));
    }
    return ranges;
  }

  /** All of a table, whose fragments need not be known. */
  record WholeTable() implements ScanRange {
    @Override
    public List<FragmentSlice> slices() {
      return List.of();
    }

    @Override
    public Optional<List<Integer>> fragmentIds() {
      return Optional.empty();
    }
  }

  /** Fragments, each of them whole. */
  record Fragments(List<FragmentSlice> slices) implements ScanRange {
    public static Fragments of(List<DataFragment> fragments) {
      return new Fragments(
          fragments.stream().map(FragmentSummary::of).map(FragmentSlice::allOf).toList());
    }
  }

  record FragmentPart(FragmentSlice slice) implements ScanRange {
    @Override
    public List<FragmentSlice> slices() {
      return List.of(slice);
    }
  }
}
