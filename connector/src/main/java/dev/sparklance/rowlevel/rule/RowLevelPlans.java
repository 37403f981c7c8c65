package dev.sparklance.rowlevel.rule;

import dev.sparklance.rowlevel.LanceRowLevelOperation;
import dev.sparklance.spark.Trees;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Edits the plan of a MERGE, UPDATE or DELETE. */
final class RowLevelPlans {
  private RowLevelPlans() {}

  /** The plan with another operation, which both its write and its scan of the target hold. */
  static LogicalPlan withOperation(RowLevelWrite write, LanceRowLevelOperation operation) {
    DataSourceV2Relation target = (DataSourceV2Relation) write.table();
    RowLevelOperationTable old = (RowLevelOperationTable) target.table();
    RowLevelOperationTable table = new RowLevelOperationTable(old.table(), operation);
    LogicalPlan plan =
        Trees.replacing((LogicalPlan) write, target, Trees.replacing(target, old, table));
    return plan.mapChildren(query -> withTarget(query, old, table));
  }

  private static LogicalPlan withTarget(
      LogicalPlan plan, RowLevelOperationTable old, RowLevelOperationTable table) {
    return plan instanceof DataSourceV2Relation relation && old.equals(relation.table())
        ? Trees.replacing(relation, relation.table(), table)
        : plan.mapChildren(child -> withTarget(child, old, table));
  }
}
