package dev.sparklance.scan.rule;

import dev.sparklance.scan.DriverRead;
import dev.sparklance.spark.Scala;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import scala.collection.immutable.Seq;

/** Does on the driver what a plan does to a few rows. */
public final class DriverSteps {
  private DriverSteps() {}

  /**
   * Nothing unless {@code source} has the rows of some part of the plan, and the steps above that
   * give the same on the driver.
   */
  public static Optional<DriverRead> of(
      SparkPlan plan, Function<SparkPlan, Optional<DriverRead>> source) {
    return source
        .apply(plan)
        .or(
            () ->
                step(plan)
                    .flatMap(
                        step ->
                            of(plan.children().head(), source)
                                .map(input -> () -> input.rows().map(step))));
  }

  /** Whether a step's own expressions need no executor. */
  public static boolean isPlain(SparkPlan step) {
    return Scala.list(step.expressions()).stream().allMatch(DriverSteps::isPlain);
  }

  private static Optional<UnaryOperator<Stream<InternalRow>>> step(SparkPlan plan) {
    if (!isPlain(plan)) {
      return Optional.empty();
    } else if (plan instanceof FilterExec filter) {
      return Optional.of(
          rows -> rows.filter(Predicate.create(filter.condition(), filter.child().output())::eval));
    } else if (plan instanceof ProjectExec project) {
      return Optional.of(rows -> project(rows, project.projectList(), project.child()));
    } else if (plan instanceof SortExec sort && sort.global()) {
      return Optional.of(
          rows -> rows.sorted(RowOrdering.create(sort.sortOrder(), sort.child().output())));
    } else if (plan instanceof CollectLimitExec first && first.offset() == 0) {
      return Optional.of(rows -> rows.limit(first.limit()));
    } else if (plan instanceof TakeOrderedAndProjectExec top && top.offset() == 0) {
      return Optional.of(
          rows ->
              project(
                  rows.sorted(RowOrdering.create(top.sortOrder(), top.child().output()))
                      .limit(top.limit()),
                  top.projectList(),
                  top.child()));
    }
    return plan instanceof ColumnarToRowExec ? Optional.of(rows -> rows) : Optional.empty();
  }

  private static Stream<InternalRow> project(
      Stream<InternalRow> rows, Seq<NamedExpression> columns, SparkPlan input) {
    UnsafeProjection values =
        UnsafeProjection.create(
            Scala.seq(Scala.list(columns).stream().map(Expression.class::cast).toList()),
            input.output());
    return rows.map(row -> values.apply(row).copy());
  }

  private static boolean isPlain(Expression expression) {
    return expression.deterministic()
        && !expression.exists(
            part ->
                part instanceof PlanExpression
                    || part instanceof UserDefinedExpression
                    || part instanceof NonSQLExpression);
  }
}
