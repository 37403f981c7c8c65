package dev.sparklance.filter.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Strings. Searches avoid LIKE and starts_with, which indexes answer wrongly. */
final class StringColumnSql extends PlainColumnSql {
  StringColumnSql(String name) {
    super(name, value -> literal(value.toString()));
  }

  /** Emoji and NUL do not survive the way to lance-core as text, nor do all runs of quotes. */
  static String literal(String text) {
    boolean plain =
        text.chars()
            .noneMatch(c -> c == 0 || c == '\'' || c == '\\' || Character.isSurrogate((char) c));
    return plain ? "'" + text + "'" : "CAST(" + binary(text.getBytes(UTF_8)) + " AS STRING)";
  }

  SqlText search(Filter.TextMatch.Kind kind, String text, boolean negated) {
    return switch (kind) {
      case CONTAINS ->
          SqlText.of(
              !negated && Filter.TextMatch.hasTrigram(text)
                  ? "contains(%s, %s)".formatted(name, literal(text))
                  : "strpos(%s, %s) %s 0".formatted(name, literal(text), negated ? "=" : ">"));
      case ENDS_WITH ->
          SqlText.of("%sends_with(%s, %s)".formatted(negated ? "NOT " : "", name, literal(text)));
      case STARTS_WITH -> prefix(text, negated);
    };
  }

  private SqlText prefix(String prefix, boolean negated) {
    List<SqlText> bounds =
        new ArrayList<>(List.of(compare(negated ? Operator.LESS : Operator.AT_LEAST, prefix)));
    successor(prefix)
        .ifPresent(end -> bounds.add(compare(negated ? Operator.AT_LEAST : Operator.LESS, end)));
    return negated ? SqlText.anyOf(bounds) : SqlText.allOf(bounds);
  }

  /** The first string after all that start with {@code prefix}. */
  private static Optional<String> successor(String prefix) {
    int[] points = prefix.codePoints().toArray();
    for (int last = points.length - 1; last >= 0; last--) {
      if (points[last] < Character.MAX_CODE_POINT) {
        points[last] =
            points[last] + 1 == Character.MIN_SURROGATE
                ? Character.MAX_SURROGATE + 1
                : points[last] + 1;
        return Optional.of(new String(points, 0, last + 1));
      }
    }
    return Optional.empty();
  }
}
