package dev.sparklance.scan.plan;

import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.statistics.TableStatistics;
import dev.sparklance.table.DataFragment;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells, from fragments' bounds, where the first values of a column lie in an order. */
record Ranking(TableStatistics statistics, FilterColumn column, boolean ascending) {

  /** A value at or before which at least {@code rows} live rows of these fragments lie. */
  Optional<Object> reachedBy(long rows, List<DataFragment> fragments, boolean nullsFirst) {
    List<DataFragment> sorted =
        fragments.stream()
            .filter(fragment -> last(fragment) != null)
            .sorted(
                Comparator.comparing(fragment -> Objects.requireNonNull(last(fragment)), order()))
            .toList();
    long certain = 0;
    for (DataFragment fragment : sorted) {
      certain += Math.max(0, fragment.liveRows() - (nullsFirst ? 0 : bounds(fragment).nulls()));
      if (certain >= rows) {
        return Optional.ofNullable(last(fragment));
      }
    }
    return Optional.empty();
  }

  /** Whether a fragment may hold {@code value}, or one before it. */
  boolean mayReach(DataFragment fragment, Object value) {
    return compareFirst(fragment, value) <= 0;
  }

  boolean mayBeat(DataFragment fragment, Object value) {
    return compareFirst(fragment, value) < 0;
  }

  private int compareFirst(DataFragment fragment, Object value) {
    Bounds bounds = bounds(fragment);
    Object first = ascending ? bounds.min() : bounds.max();
    return !bounds.mayHoldValues() ? 1 : first == null ? -1 : order().compare(first, value);
  }

  private @Nullable Object last(DataFragment fragment) {
    return ascending ? bounds(fragment).max() : bounds(fragment).min();
  }

  private Bounds bounds(DataFragment fragment) {
    return statistics.bounds(fragment, column);
  }

  private Comparator<Object> order() {
    return ascending ? column.order() : column.order().reversed();
  }
}
