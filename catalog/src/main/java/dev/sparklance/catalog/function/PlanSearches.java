package dev.sparklance.catalog.function;

import dev.sparklance.search.Neighbours;
import dev.sparklance.spark.Scala;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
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
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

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
    return done instanceof Generate join ? planJoin(join, needed) : done;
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

  private static LogicalPlan planJoin(Generate join, AttributeSet needed) {
    if (!(join.generator() instanceof Inline inline
            && inline.child() instanceof ApplyFunctionExpression apply
            && apply.function() instanceof Neighbours neighbours)
        || neighbours.isPlanned()) {
      return join;
    }
    List<Attribute> all = Scala.list(join.generatorOutput());
    // The distance, which is last, costs nothing and keeps the rows from being empty.
    List<Integer> kept =
        IntStream.range(0, all.size())
            .filter(i -> i == all.size() - 1 || needed.contains(all.get(i)))
            .boxed()
            .toList();
    StructType columns =
        new StructType(
            kept.stream().map(i -> neighbours.columns().fields()[i]).toArray(StructField[]::new));
    return new Generate(
        KnnJoin.explode(neighbours.planned(columns), apply.children().head()),
        join.unrequiredChildIndex(),
        join.outer(),
        join.qualifier(),
        Scala.seq(kept.stream().map(all::get).toList()),
        join.child());
  }
}
