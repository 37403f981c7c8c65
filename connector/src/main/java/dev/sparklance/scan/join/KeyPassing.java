package dev.sparklance.scan.join;

import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.KeySet;
import dev.sparklance.scan.plan.CostModel;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;

/**
 * Decides which tables' keys are worth reading, the smallest first, and which scans gain by them.
 */
final class KeyPassing {
  private final Map<JoinedScan, List<JoinGraph.Link>> bySource;
  private final KeyFinder finder;

  KeyPassing(Set<JoinGraph.Link> links, KeyFinder finder) {
    bySource =
        links.stream()
            .collect(
                Collectors.groupingBy(
                    link -> link.source().scan(), LinkedHashMap::new, Collectors.toList()));
    this.finder = finder;
  }

  /** A table without a filter comes late, since it may yet get one. */
  void run() {
    Comparator<JoinedScan> order =
        Comparator.comparing((JoinedScan scan) -> !scan.isFiltered())
            .thenComparingDouble(JoinedScan::estimatedRows);
    for (Set<JoinedScan> waiting = new LinkedHashSet<>(bySource.keySet()); !waiting.isEmpty(); ) {
      JoinedScan next = Collections.min(waiting, order);
      waiting.remove(next);
      passOn(next);
    }
  }

  private void passOn(JoinedScan source) {
    linksOf(source).stream()
        .filter(link -> source.isExact && !link.target().scan().gainsMuchBy(link.target().column()))
        .forEach(link -> link.target().scan().settle(link.target().column()));
    List<JoinGraph.Link> links =
        linksOf(source).stream().filter(link -> pays(link) && mayNarrow(link)).toList();
    Map<String, FoundKeys> found =
        finder.find(
            source.rows(), links.stream().map(link -> link.source().column()).distinct().toList());
    found.values().stream().mapToLong(FoundKeys::rows).max().ifPresent(source::hasRows);
    for (JoinGraph.Link link : links) {
      FoundKeys keys = found.get(link.source().column().path().get(0));
      if (keys != null) {
        hand(keys, link);
      }
    }
  }

  private static void hand(FoundKeys keys, JoinGraph.Link link) {
    JoinedScan target = link.target().scan();
    FilterColumn column = link.target().column();
    ColumnStatistics known = target.estimate(column);
    long within =
        keys.set()
            .get()
            .countBetween(
                known.min().map(KeySet::keyOf).orElse(Long.MIN_VALUE),
                known.max().map(KeySet::keyOf).orElse(Long.MAX_VALUE),
                Long.MAX_VALUE);
    double share = (double) within / Math.max(1, possibleKeys(link.source().scan(), known));
    if (share <= CostModel.MOST_PASS || (share < 1 && target.isSeparatedBy(column))) {
      target.narrow(keys.testOf(column), share);
    }
    if (link.source().scan().isExact && (keys.listed() != null || !target.hasIndexOn(column))) {
      target.settle(column);
    }
  }

  /**
   * A small table is worth narrowing for the sake of a large one that it would pass its keys to.
   */
  private boolean pays(JoinGraph.Link link) {
    JoinedScan source = link.source().scan();
    JoinedScan target = link.target().scan();
    double onward = greatestSaving(target, new HashSet<>(Set.of(source)));

    double saving = Math.max(target.saving(), onward / CostModel.ONWARD_DISCOUNT);
    return onward >= target.rows().costs().leastJoinSaving() && source.readingCost() <= saving;
  }

  private double greatestSaving(JoinedScan from, Set<JoinedScan> reached) {
    double greatest = 0;
    if (reached.add(from)) {
      greatest = from.saving();
      for (JoinGraph.Link link : linksOf(from)) {
        greatest = Math.max(greatest, greatestSaving(link.target().scan(), reached));
      }
    }
    return greatest;
  }

  private static boolean mayNarrow(JoinGraph.Link link) {
    JoinedScan source = link.source().scan();
    if (!source.isFiltered()) {
      return source.estimatedRows() * CostModel.UNFILTERED_KEY_GAPS
          <= possibleKeys(source, link.target().scan().estimate(link.target().column()));
    }
    // Otherwise both have their keys from the same table.
    return !(source.isFilteredOnlyBy(link.source().column())
        && link.target().scan().hasKeysFor(link.target().column()));
  }

  /**
   * About how many distinct values the target has. A filter on the source is taken to drop some
   * that it had.
   */
  private static long possibleKeys(JoinedScan source, ColumnStatistics target) {
    OptionalLong room = target.distinctCount();

    long sourceRows = source.rows().snapshot().countRows();
    return source.isFiltered() ? Math.min(room.orElse(Long.MAX_VALUE), sourceRows) : room.orElse(0);
  }

  private List<JoinGraph.Link> linksOf(JoinedScan source) {
    return bySource.getOrDefault(source, List.of());
  }
}
