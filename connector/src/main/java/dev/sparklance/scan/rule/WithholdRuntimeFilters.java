package dev.sparklance.scan.rule;

import dev.sparklance.scan.QueryState;
import dev.sparklance.spark.SparkRelease;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Keeps runtime filters out of a recursive query. Spark analyzes its optimized plan again in each
 * step, and fails on a runtime filter there, or builds it from the wrong step's rows.
 */
public final class WithholdRuntimeFilters extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (SparkRelease.isRecursive(plan)) {
      QueryState.current().runtimeFilters().withhold();
    }
    return plan;
  }
}
