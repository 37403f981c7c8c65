package dev.sparklance.filter;

import java.io.Serializable;
import java.util.List;

/**
 * A filter in Lance's SQL.
 *
 * @param exact whether it keeps just the rows that Spark would; otherwise it keeps more
 * @param terms its comparisons and list items
 * @param depth how deep its parentheses nest
 */
public record LanceFilter(String sql, boolean exact, int terms, int depth) implements Serializable {
  /** Beyond these, lance-core's parser gives up or its planner outlasts the scan. */
  public static final int MAX_TERMS = 20_000;

  static final int MAX_DEPTH = 24;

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
