package dev.sparklance.aggregate.rule;

import dev.sparklance.aggregate.PartialAggregation;
import dev.sparklance.aggregate.SmallAggregation;
import dev.sparklance.scan.DriverRead;
import dev.sparklance.scan.rule.DriverLookupExec;
import dev.sparklance.scan.rule.DriverSteps;
import dev.sparklance.spark.Scala;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;

/**
 * Has the driver answer a query that aggregates a small part of a table, and so spares it two
 * stages and a shuffle.
 */
public final class AggregateOnDriver extends ColumnarRule {
  /** No other hook sees an adaptive plan from outside. */
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return plan instanceof AdaptiveSparkPlanExec adaptive
            ? DriverSteps.of(adaptive.inputPlan(), AggregateOnDriver::groups)
                .<SparkPlan>map(read -> new DriverLookupExec(plan, read))
                .orElse(plan)
            : plan;
      }
    };
  }

  private static Optional<DriverRead> groups(SparkPlan plan) {
    if (!(plan instanceof HashAggregateExec last)
        || !DriverSteps.isPlain(last)
        || Scala.list(last.aggregateExpressions()).stream()
            .anyMatch(each -> each.mode() != Final$.MODULE$)) {
      return Optional.empty();
    }
    return FirstStage.of(last.child())
        .flatMap(
            first -> PartialAggregation.forDriver(first.rows(), first.keys(), first.functions()))
        .map(partial -> new SmallAggregation(partial, last));
  }
}
