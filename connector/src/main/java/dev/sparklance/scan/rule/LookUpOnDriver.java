package dev.sparklance.scan.rule;

import dev.sparklance.scan.DriverRead;
import dev.sparklance.scan.KnownRows;
import dev.sparklance.spark.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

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
        return plan.supportsColumnar()
            ? plan
            : DriverSteps.of(plan, LookUpOnDriver::lookup)
                .<SparkPlan>map(read -> new DriverLookupExec(plan, read))
                .orElse(plan);
      }
    };
  }

  private static Optional<DriverRead> lookup(SparkPlan plan) {
    if (plan instanceof BatchScanExec scan
        && scan.runtimeFilters().isEmpty()
        && scan.scan() instanceof DriverRead.Source lance) {
      return lance.onDriver();
    }
    return plan instanceof LocalTableScanExec
            && plan.logicalLink().exists(LookUpOnDriver::isOfKnownRows)
        ? Optional.of(() -> Optional.of(Arrays.stream(plan.executeCollect())))
        : Optional.empty();
  }

  private static boolean isOfKnownRows(LogicalPlan plan) {
    return plan.exists(
        node -> node instanceof DataSourceV2ScanRelation read && read.scan() instanceof KnownRows);
  }
}
