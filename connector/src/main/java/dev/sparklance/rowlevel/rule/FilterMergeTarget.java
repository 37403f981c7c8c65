package dev.sparklance.rowlevel.rule;

import dev.sparklance.rowlevel.LanceRowLevelOperation;
import dev.sparklance.spark.Trees;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Brings a MERGE's conditions on its target to the scan. Spark leaves them above the step that
 * numbers the rows, though those numbers need only differ.
 */
public final class FilterMergeTarget extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof RowLevelWrite write
            && write.operation() instanceof LanceRowLevelOperation
        ? push(plan)
        : plan;
  }

  private static LogicalPlan push(LogicalPlan plan) {
    if (plan instanceof Filter filter
        && filter.condition().deterministic()
        && filter.child() instanceof Project numbering
        && numbering.child() instanceof DataSourceV2Relation target
        && target.table() instanceof RowLevelOperationTable
        && Trees.isFrom(filter.condition(), target)) {
      return Trees.withChildren(numbering, new Filter(filter.condition(), target));
    }
    return plan.mapChildren(FilterMergeTarget::push);
  }
}
