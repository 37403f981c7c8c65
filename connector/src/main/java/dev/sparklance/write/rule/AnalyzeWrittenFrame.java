package dev.sparklance.write.rule;

import dev.sparklance.spark.Trees;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CommandExecutionMode;

/**
 * Analyzes the DataFrame that {@code writeTo} sends to a Lance catalog ahead of the write, so that
 * our rules see its columns before Spark fits them to the table's.
 */
public final class AnalyzeWrittenFrame extends Rule<LogicalPlan> {
  private final SparkSession session;

  public AnalyzeWrittenFrame(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && write.isByName()
        && !write.query().resolved()
        && LanceNames.isInLanceCatalog(session, (LogicalPlan) write.table())) {
      return Trees.withChildren(
          plan,
          session
              .sessionState()
              .executePlan(write.query(), CommandExecutionMode.SKIP())
              .analyzed());
    }
    return plan;
  }
}
