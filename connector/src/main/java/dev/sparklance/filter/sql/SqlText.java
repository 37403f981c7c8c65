package dev.sparklance.filter.sql;

import java.util.List;

/**
 * Part of a filter in Lance's SQL.
 *
 * @param terms its comparisons and list items
 * @param depth how deep its parentheses nest
 */
public record SqlText(String sql, int terms, int depth) {
  static SqlText of(String sql) {
    return new SqlText(sql, 1, 0);
  }

  static SqlText allOf(List<SqlText> parts) {
    return parts.isEmpty() ? of("true") : join("AND", parts);
  }

  static SqlText anyOf(List<SqlText> parts) {
    return parts.isEmpty() ? of("false") : join("OR", parts);
  }

  /** Builds a balanced tree, since a flat chain of 800 overflows lance-core's stack. */
  private static SqlText join(String operator, List<SqlText> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    SqlText left = join(operator, parts.subList(0, parts.size() / 2));
    SqlText right = join(operator, parts.subList(parts.size() / 2, parts.size()));
    return new SqlText(
        "(" + left.sql + " " + operator + " " + right.sql + ")",
        left.terms + right.terms,
        Math.max(left.depth, right.depth) + 1);
  }
}
