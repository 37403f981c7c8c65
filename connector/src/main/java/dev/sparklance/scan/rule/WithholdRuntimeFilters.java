package dev.sparklance.scan.rule;

import dev.sparklance.scan.QueryState;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Keeps runtime filters out of a recursive query. Spark analyzes its optimized plan again in each
 * step, and fails on a runtime filter there, or builds it from the wrong step's rows.
 */
public final class WithholdRuntimeFilters extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // By name, since Spark 4.0 has no recursion.
    if (plan.exists(node -> node.nodeName().startsWith("UnionLoop"))) {
      QueryState.current().runtimeFilters().withhold();
    }
    return plan;
  }
}
