package dev.sparklance.aggregate.rule;

import dev.sparklance.aggregate.PartialAggregation;
import java.util.Optional;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Puts a {@link LanceAggregateExec} in the place of the first stage of an aggregation of a scan.
 * Spark's own pushdown would cast a partial sum of decimals back to the type of one value, and
 * gives up on any filter that Spark checks too.
 */
public final class AggregateInLance extends ColumnarRule {

  /** No other hook sees a plan once it is known whether its scan gets a runtime filter. */
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return FirstStage.of(plan)
            .flatMap(AggregateInLance::replace)
            .orElseGet(() -> plan.mapChildren(this::apply));
      }
    };
  }

  private static Optional<SparkPlan> replace(FirstStage first) {
    return PartialAggregation.forTasks(first.rows(), first.keys(), first.functions())
        .map(aggregation -> LanceAggregateExec.of(first.stage(), first.source(), aggregation));
  }
}
