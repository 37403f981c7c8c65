package dev.sparklance.filter;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A filter in Lance's SQL.
 *
 * @param exact whether it keeps just the rows that Spark would; otherwise it keeps more
 * @param terms its comparisons and list items
 * @param depth how deep its parentheses nest
 * @param bounds the column that it bounds, if it is a bound which Spark checks too
 */
public record LanceFilter(String sql, boolean exact, int terms, int depth, @Nullable String bounds)
    implements Serializable {
  /** Beyond these, lance-core's parser gives up or its planner outlasts the scan. */
  public static final int MAX_TERMS = 20_000;

  static final int MAX_DEPTH = 24;

  public LanceFilter(String sql, boolean exact, int terms, int depth) {
    this(sql, exact, terms, depth, null);
  }

  /** Whether Spark would reach the same rows if Lance ignored all these filters. */
  public static boolean areRechecked(List<LanceFilter> filters) {
    Set<String> implied =
        filters.stream().map(filter -> filter.bounds + " IS NOT NULL").collect(Collectors.toSet());
    return filters.stream()
        .allMatch(filter -> filter.bounds != null || implied.contains(filter.sql));
  }

  /** Whether it keeps just the rows that Spark would, even if Spark is meant to check them too. */
  public boolean needsNoRecheck() {
    return exact || bounds != null;
  }

  LanceFilter asBoundOn(String column) {
    return new LanceFilter(sql, false, terms, depth, column);
  }

  static LanceFilter of(String sql) {
    return new LanceFilter(sql, true, 1, 0);
  }

  LanceFilter inexact() {
    return new LanceFilter(sql, false, terms, depth);
  }

  public static LanceFilter allOf(List<LanceFilter> filters) {
    return join("AND", filters);
  }

  static LanceFilter anyOf(List<LanceFilter> filters) {
    return join("OR", filters);
  }

  /** Builds a balanced tree, since a flat chain of 800 overflows lance-core's stack. */
  private static LanceFilter join(String operator, List<LanceFilter> filters) {
    if (filters.size() == 1) {
      return filters.get(0);
    }
    LanceFilter left = join(operator, filters.subList(0, filters.size() / 2));
    LanceFilter right = join(operator, filters.subList(filters.size() / 2, filters.size()));
    return new LanceFilter(
        "(" + left.sql + " " + operator + " " + right.sql + ")",
        left.exact && right.exact,
        left.terms + right.terms,
        Math.max(left.depth, right.depth) + 1);
  }
}
