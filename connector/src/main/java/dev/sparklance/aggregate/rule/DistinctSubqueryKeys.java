package dev.sparklance.aggregate.rule;

import dev.sparklance.aggregate.KeyRepetitionSample;
import dev.sparklance.aggregate.PartialAggregation;
import dev.sparklance.scan.TableScan;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ListQuery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Has Lance drop the repeats among the keys that an IN or EXISTS looks up, such as a foreign key's.
 * Spark would shuffle and sort every one of them.
 */
public final class DistinctSubqueryKeys extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      return plan;
    }
    LogicalPlan below = plan.mapChildren(this::apply);
    return below instanceof Filter filter
        ? filter.mapExpressions(DistinctSubqueryKeys::withoutRepeats)
        : below;
  }

  private static Expression withoutRepeats(Expression expression) {
    if (!(expression instanceof Exists || expression instanceof ListQuery)) {
      return expression.mapChildren(DistinctSubqueryKeys::withoutRepeats);
    }
    SubqueryExpression subquery = (SubqueryExpression) expression;
    List<Attribute> keys =
        Scala.list(subquery.plan().output()).stream()
            .filter(column -> subquery instanceof ListQuery || isComparedIn(subquery, column))
            .toList();
    if (keys.size() != 1 || !gains(subquery.plan(), keys.get(0))) {
      return expression;
    }
    return subquery.withNewPlan(
        Trees.construct(Aggregate.class, Scala.seq(keys), Scala.seq(keys), subquery.plan()));
  }

  private static boolean isComparedIn(SubqueryExpression subquery, Attribute column) {
    return Scala.list(subquery.children()).stream()
        .anyMatch(condition -> condition.references().contains(column));
  }

  /** A subquery has been optimized by now, and so has its scan. */
  private static boolean gains(LogicalPlan plan, Attribute key) {
    if (plan instanceof Project || plan instanceof Filter) {
      return gains(plan.children().head(), key);
    }
    if (!(plan instanceof DataSourceV2ScanRelation read)
        || !(read.scan() instanceof TableScan scan)) {
      return false;
    }
    return Scala.list(read.output()).stream()
        .filter(column -> column.exprId().equals(key.exprId()))
        .findFirst()
        .flatMap(
            column ->
                scan.forAggregation()
                    .flatMap(
                        rows ->
                            PartialAggregation.forTasks(rows.spec(), List.of(column), List.of())))
        .filter(KeyRepetitionSample::areCommon)
        .isPresent();
  }
}
