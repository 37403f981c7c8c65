package dev.sparklance.scan.rule;

import dev.sparklance.scan.KnownRows;
import dev.sparklance.spark.RowExpressions;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Puts the value of a subquery that statistics have answered into its filter, as in {@code day =
 * (SELECT max(day) FROM t)}. Spark offers a scan no condition that has a subquery.
 */
public final class InlineKnownSubqueries extends Rule<LogicalPlan> {

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.SCALAR_SUBQUERY())) {
      return plan;
    }
    LogicalPlan below = plan.mapChildren(this::apply);
    return below instanceof Filter filter
        ? filter.mapExpressions(InlineKnownSubqueries::inline)
        : below;
  }

  private static Expression inline(Expression expression) {
    if (expression instanceof ScalarSubquery subquery) {
      return valueOf(subquery).orElse(expression);
    }
    Expression inlined = expression.mapChildren(InlineKnownSubqueries::inline);
    return inlined.foldable() && !expression.foldable()
        ? evaluate(inlined, InternalRow.empty()).orElse(inlined)
        : inlined;
  }

  /** A subquery has been optimized by now, and so has its scan. */
  private static Optional<Expression> valueOf(ScalarSubquery subquery) {
    if (!subquery.children().isEmpty()
        || !subquery.plan().deterministic()
        || !(subquery.plan().collectLeaves().head() instanceof DataSourceV2ScanRelation read
            && read.scan() instanceof KnownRows known
            && known.rows().length == 1)) {
      return Optional.empty();
    }
    return RowExpressions.ofLeaf(subquery.plan())
        .map(columns -> columns.get(0))
        .filter(value -> !value.exists(UserDefinedExpression.class::isInstance))
        .flatMap(value -> evaluate(RowExpressions.bind(value, read.schema()), known.rows()[0]));
  }

  /** An error is left for the query to meet, if it ever does. */
  private static Optional<Expression> evaluate(Expression value, InternalRow row) {
    try {
      return Optional.of(new Literal(value.eval(row), value.dataType()));
    } catch (Exception e) {
      return Optional.empty();
    }
  }
}
