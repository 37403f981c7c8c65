package dev.sparklance.scan.join;

import dev.sparklance.scan.QueryState;
import dev.sparklance.spark.SparkRelease;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Reads the keys of the small or filtered tables in a join, and has the other tables' scans leave
 * out the rows without them. Such a table passes its own keys on, so a filter on one table narrows
 * all that hang on it, whatever the order and the kind of the joins. Spark's own runtime filters
 * come only from a broadcast, and each copies the plan below it.
 */
public final class PassJoinKeys extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // A change depends on what its scans read, and a stream keeps state for rows that may match
    // later.
    if (!(plan.containsPattern(TreePattern.JOIN())
            || plan.containsPattern(TreePattern.PLAN_EXPRESSION()))
        || plan instanceof RowLevelWrite
        || plan.isStreaming()
        || SparkRelease.isRecursive(plan)) {
      return plan;
    }
    JoinGraph graph = new JoinGraph(plan);
    if (graph.links().isEmpty()) {
      return plan;
    }
    new KeyPassing(graph.links(), QueryState.current().joinKeys()).run();
    return graph.toPlan();
  }
}
