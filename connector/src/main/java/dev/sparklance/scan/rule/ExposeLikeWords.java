package dev.sparklance.scan.rule;

import dev.sparklance.scan.ScanHints;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Puts tests for the plain words of a LIKE pattern before it. Spark offers a scan only the simplest
 * patterns, and runs a regular expression on each row for the others. A scan can take these tests,
 * and skip by them or use an index.
 */
public final class ExposeLikeWords extends Rule<LogicalPlan> {
  private static final String WILDCARDS = "%_";

  /** Each word costs one more search of the rows that match. */
  private static final int MOST_WORDS = 3;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.LIKE_FAMLIY())) {
      return plan;
    }
    return plan instanceof Filter filter
            && filter.child() instanceof DataSourceV2Relation relation
            && ScanHints.stateOf(relation).isPresent()
        ? new Filter(withWords(filter.condition()), relation)
        : plan.mapChildren(this::apply);
  }

  private static Expression withWords(Expression condition) {
    return condition instanceof Like like
        ? Stream.concat(wordTests(like), Stream.of(condition)).reduce(And::new).orElseThrow()
        : condition.mapChildren(ExposeLikeWords::withWords);
  }

  /** Spark checks the escapes of a pattern only as it runs, so one that has any is left to it. */
  private static Stream<Expression> wordTests(Like like) {
    if (!(like.left() instanceof Attribute column
        && column.dataType().equals(DataTypes.StringType)
        && like.right() instanceof Literal literal
        && literal.value() instanceof UTF8String text
        && text.isValid()
        && text.toString().indexOf(like.escapeChar()) < 0)) {
      return Stream.empty();
    }
    List<String> words = List.of(StringUtils.splitPreserveAllTokens(text.toString(), WILDCARDS));
    return IntStream.range(0, words.size())
        .filter(i -> !words.get(i).isEmpty())
        .limit(MOST_WORDS)
        .mapToObj(
            i -> {
              Literal word = Literal.create(words.get(i), DataTypes.StringType);
              return i == 0 ? new StartsWith(column, word) : new Contains(column, word);
            });
  }
}
