package dev.sparklance.filter.sql;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.JsonPath;
import dev.sparklance.filter.Operator;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Spells a test of a value in a JSON column. Lance gives the value as JSON, and Spark as its own
 * text. Lance decides where the two are plainly the same, and leaves the other rows to Spark.
 */
final class JsonSql {
  /** The JSON that is Spark's text once it has lost its quotes. */
  private static final String PLAIN =
      StringColumnSql.literal("^(\"[^\\\\]*\"|-?[1-9][0-9]*|0|true|false)$");

  /** The texts that Spark gives only for such JSON. */
  private static final Pattern ONLY_PLAIN =
      Pattern.compile("(?!-?\\d+\\.\\d|0$)[^\"\\\\\\p{Cc}{\\[]*");

  private final String json;

  /** Never the bare call, which lance-core 7 answers from a JSON index with other rows. */
  private final String text;

  JsonSql(String column, JsonPath path) {
    json = "json_extract(%s, %s)".formatted(column, StringColumnSql.literal(path.forLance()));
    text = "btrim(%s, '\"')".formatted(json);
  }

  SqlText of(Filter test) {
    if (test instanceof Filter.IsNull) {
      return ColumnSql.isNull(text, true);
    } else if (test.columns().allMatch(Filter.OnJson.NUMBER::equals)) {
      return SqlText.allOf(
          test.conjuncts().stream().map(bound -> onNumber((Filter.Comparison) bound)).toList());
    }
    StringColumnSql value = new StringColumnSql(text);
    List<Object> only = List.of();
    SqlText sql;
    if (test instanceof Filter.Comparison comparison) {
      sql = value.compare(comparison.operator(), comparison.literal());
      only = comparison.operator() == Operator.EQUAL ? List.of(comparison.literal()) : only;
    } else if (test instanceof Filter.In list) {
      sql = value.in(list.literals(), list.negated());
      only = list.negated() ? only : list.literals();
    } else {
      Filter.TextMatch match = (Filter.TextMatch) test;
      sql = value.search(match.kind(), match.text().toString(), match.negated());
    }
    return !only.isEmpty()
            && only.stream().allMatch(each -> ONLY_PLAIN.matcher(each.toString()).matches())
        ? sql
        : SqlText.anyOf(List.of(sql, SqlText.of("NOT regexp_like(%s, %s)".formatted(json, PLAIN))));
  }

  /** What Lance cannot cast passes, as does NaN, whose sign Spark ignores. */
  private SqlText onNumber(Filter.Comparison bound) {
    String literal = "CAST('%s' AS DOUBLE)".formatted(bound.literal());
    return SqlText.of(
        "coalesce(nanvl(TRY_CAST(%s AS DOUBLE), %s) %s %s, %s IS NOT NULL)"
            .formatted(text, literal, bound.operator(), literal, text));
  }
}
