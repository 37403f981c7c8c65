package dev.sparklance.catalog.function;

import dev.sparklance.search.join.Neighbours;
import dev.sparklance.spark.Scala;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Completes the searches of a query once it is being planned, and so knows its versions and
 * columns.
 */
final class PlanSearches extends Rule<LogicalPlan> {

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return complete(plan, plan.outputSet());
  }

  /** {@code needed} are the columns that the plans above this one use. */
  private static LogicalPlan complete(LogicalPlan plan, AttributeSet needed) {
    LogicalPlan done =
        plan.mapChildren(child -> complete(child, neededFrom(child, plan, needed)))
            .mapExpressions(PlanSearches::bindCalls);
    if (done instanceof Filter filter && filter.condition().equals(Literal.TrueLiteral())) {
      return filter.child();
    }
    return Neighbours.of(done)
        .<LogicalPlan>map(join -> join.plan((Generate) done, needed))
        .orElse(done);
  }

  private static AttributeSet neededFrom(
      LogicalPlan child, LogicalPlan parent, AttributeSet needed) {
    if (parent instanceof Project || parent instanceof Aggregate) {
      return parent.references();
    }
    boolean passesColumnsOn =
        parent instanceof Filter
            || parent instanceof Sort
            || parent instanceof LocalLimit
            || parent instanceof GlobalLimit;
    return passesColumnsOn ? needed.$plus$plus(parent.references()) : child.outputSet();
  }

  private static Expression bindCalls(Expression expression) {
    if (expression instanceof ApplyFunctionExpression apply
        && apply.function() instanceof SearchCall call) {
      call.bind(Scala.list(apply.children()));
      return Literal.TrueLiteral();
    }
    return expression.mapChildren(PlanSearches::bindCalls);
  }
}
