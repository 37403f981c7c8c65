package dev.sparklance.scan.rule;

import dev.sparklance.spark.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Puts a {@link DriverLookupExec} on a query that is nothing but a small lookup. */
public final class LookUpOnDriver extends ColumnarRule {
  /** No other hook sees the finished plan of a query that needs no shuffle. */
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        if (plan instanceof CollectLimitExec limit) {
          return plan.withNewChildren(Scala.seq(List.of(apply(limit.child()))));
        }
        return !plan.supportsColumnar() && DriverLookupExec.canRun(plan)
            ? new DriverLookupExec(plan)
            : plan;
      }
    };
  }
}
