package dev.sparklance.scan.join;

import dev.sparklance.filter.FilterColumn;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * How a column in a plan relates to the columns of the Lance tables below it.
 *
 * @param sources those that hold each of its values, NULL aside
 * @param targets those whose rows, if they lack a value, affect no row of the plan that has it
 */
record Origin(Set<ScanColumn> sources, Set<ScanColumn> targets) {
  record ScanColumn(JoinedScan scan, FilterColumn column) {}

  static final Origin NONE = new Origin(Set.of(), Set.of());

  static Origin of(ScanColumn column) {
    return new Origin(Set.of(column), Set.of(column));
  }

  /** The order stays that of the plan, so that planning is repeatable. */
  Origin plus(Origin other) {
    return new Origin(union(sources, other.sources), union(targets, other.targets));
  }

  Origin onlySources() {
    return new Origin(sources, Set.of());
  }

  Origin onlyTargets() {
    return new Origin(Set.of(), targets);
  }

  private static Set<ScanColumn> union(Set<ScanColumn> some, Set<ScanColumn> others) {
    Set<ScanColumn> all = new LinkedHashSet<>(some);
    all.addAll(others);
    return all;
  }
}
