package dev.sparklance.write.rule;

import dev.sparklance.scan.LoadedTable;
import dev.sparklance.scan.StatementContext;
import dev.sparklance.spark.Trees;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Tells the target of an append or an overwrite what the statement reads of it. */
public final class BindStatement extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof LoadedTable target) {
      return Trees.replacing(
          plan,
          relation,
          Trees.replacing(
              relation, target, target.withStatement(StatementContext.of(target, write.query()))));
    }
    return plan;
  }
}
