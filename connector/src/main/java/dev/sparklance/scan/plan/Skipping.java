package dev.sparklance.scan.plan;

import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.task.Projection;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Widths;
import dev.sparklance.statistics.TableStatistics;
import dev.sparklance.table.DataFragment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decides, from statistics alone, which fragments a read needs and what is left of its filter in
 * them.
 */
public final class Skipping {

  private final ReadSpec spec;
  private final TableStatistics statistics;
  private final Optional<Set<Integer>> named;
  private @Nullable List<DataFragment> needed;

  public Skipping(ReadSpec spec) {
    this.spec = spec;
    statistics = TableStatistics.of(spec.snapshot(), spec.options());
    named = spec.options().find(Settings.FRAGMENTS);
  }

  /** Whether the read has anything to skip by. */
  public boolean applies() {
    return (!spec.keepsAll() || spec.isSelective()) && spec.snapshot().capabilities().canSplit();
  }

  public synchronized List<DataFragment> fragments() {
    if (needed == null) {
      List<DataFragment> matching = among(spec.snapshot().fragments());
      needed = spec.order().isEmpty() ? matching : holdingFirstRows(matching);
    }
    return needed;
  }

  /** At most this many rows are read. */
  public long rows() {
    return applies() ? DataFragment.liveRows(fragments()) : spec.snapshot().countRows();
  }

  /** Those of some fragments that may hold a row which passes. */
  public List<DataFragment> among(List<DataFragment> fragments) {
    RoaringBitmap chosen = spec.fragments();
    Filter whole = spec.filter().and(spec.joinKeys());
    return fragments.stream()
        .filter(fragment -> chosen == null || chosen.contains(fragment.id()))
        .filter(fragment -> named.isEmpty() || named.get().contains(fragment.id()))
        .filter(fragment -> whole.mayMatch(statistics.in(fragment)))
        .toList();
  }

  public boolean allRowsPass(DataFragment fragment) {
    return spec.filter().and(spec.joinKeys()).mustMatch(statistics.in(fragment));
  }

  /** Whether skipping does all the work of one part of the filter. */
  public boolean decides(Filter part) {
    return holdsIn(fragments(), part);
  }

  /**
   * The read, with the fragments that it needs and only the parts of its filter that some row there
   * may fail.
   */
  public ReadSpec resolved() {
    ReadSpec left =
        applies()
            ? leftIn(fragments()).within(RoaringBitmap.bitmapOf(DataFragment.ids(fragments())))
            : spec;
    return spec.snapshot().capabilities().canSplit() ? measured(left, fragments()) : left;
  }

  /** The read, as the task of one split needs it. */
  public ReadSpec leftIn(Split split) {
    List<DataFragment> fragments =
        split.slices().stream()
            .map(slice -> spec.snapshot().metadata().fragment(slice.fragment().id()))
            .toList();
    ReadSpec left = applies() ? leftIn(fragments) : spec;
    // A look at the first rows is not worth reading the statistics of a large table.
    return fragments.isEmpty() || (!applies() && spec.limit() != ReadSpec.NO_LIMIT)
        ? left
        : measured(left, fragments);
  }

  /** A read of some fragments, with what statistics say of the lengths of its values. */
  private ReadSpec measured(ReadSpec read, List<DataFragment> fragments) {
    Map<List<String>, Long> longest = new HashMap<>();
    for (List<String> path :
        Stream.concat(
                new Projection(read).paths().stream(),
                read.filter().columns().map(FilterColumn::path))
            .distinct()
            .toList()) {
      read.snapshot()
          .schema()
          .find(path)
          .filter(field -> Widths.fixed(field).isEmpty() && field.getChildren().isEmpty())
          .flatMap(field -> statistics.longest(fragments, Fields.id(field)))
          .filter(bytes -> bytes <= CostModel.NARROW_ROW_BYTES)
          .ifPresent(bytes -> longest.put(path, bytes));
    }
    return read.withShortValues(longest);
  }

  ReadSpec leftIn(List<DataFragment> fragments) {
    return spec.testing(undecided(spec.filter(), fragments))
        .withJoinKeys(undecided(spec.joinKeys(), fragments));
  }

  private Filter undecided(Filter filter, List<DataFragment> fragments) {
    return Filter.allOf(
        filter.conjuncts().stream().filter(part -> !holdsIn(fragments, part)).toList());
  }

  private boolean holdsIn(List<DataFragment> fragments, Filter part) {
    return fragments.stream().allMatch(fragment -> part.mustMatch(statistics.in(fragment)));
  }

  /**
   * For a top-N: finds a value that enough rows are certain to reach, and keeps the fragments that
   * may reach it.
   */
  private List<DataFragment> holdingFirstRows(List<DataFragment> fragments) {
    ScanRequest.Ordering by = spec.order().get(0);
    FilterColumn column =
        FilterColumn.bounded(spec.snapshot().schema(), List.of(by.column()), spec.options())
            .orElse(null);
    if (column == null) {
      return fragments;
    }
    Ranking ranking = new Ranking(statistics, column, by.ascending());
    return ranking
        .reachedBy(
            spec.limit(), fragments.stream().filter(this::allRowsPass).toList(), by.nullsFirst())
        .map(
            last ->
                fragments.stream()
                    .filter(
                        fragment ->
                            ranking.mayReach(fragment, last)
                                || (by.nullsFirst()
                                    && statistics.bounds(fragment, column).mayHoldNulls()))
                    .toList())
        .orElse(fragments);
  }
}
