package dev.sparklance.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataTypes;

/** Strings. Searches avoid LIKE, starts_with and contains, which indexes answer wrongly. */
final class StringColumnFilter extends PlainColumnFilter {
  StringColumnFilter(String name) {
    super(name, DataTypes.StringType, value -> literal(value.toString()));
  }

  /** Emoji and NUL do not survive the way to lance-core as text, nor do all runs of quotes. */
  static String literal(String text) {
    boolean plain =
        text.chars()
            .noneMatch(c -> c == 0 || c == '\'' || c == '\\' || Character.isSurrogate((char) c));
    return plain ? "'" + text + "'" : "CAST(" + binary(text.getBytes(UTF_8)) + " AS STRING)";
  }

  LanceFilter search(String kind, String text, boolean negated) {
    return switch (kind) {
      case "CONTAINS" ->
          LanceFilter.of("strpos(%s, %s) %s 0".formatted(name, literal(text), negated ? "=" : ">"));
      case "ENDS_WITH" ->
          LanceFilter.of(
              "%sends_with(%s, %s)".formatted(negated ? "NOT " : "", name, literal(text)));
      default -> prefix(text, negated);
    };
  }

  private LanceFilter prefix(String prefix, boolean negated) {
    List<LanceFilter> bounds = new ArrayList<>(List.of(compare(negated ? "<" : ">=", prefix)));
    successor(prefix).ifPresent(end -> bounds.add(compare(negated ? ">=" : "<", end)));
    return negated ? LanceFilter.anyOf(bounds) : LanceFilter.allOf(bounds);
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
