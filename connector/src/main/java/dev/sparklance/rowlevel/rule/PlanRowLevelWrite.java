package dev.sparklance.rowlevel.rule;

import dev.sparklance.layout.Layout;
import dev.sparklance.rowlevel.LanceRowLevelOperation;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.StatementContext;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.write.LanceWrite;
import dev.sparklance.write.rule.ShuffleByLayout;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.ShiftRight;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;

/**
 * Gives a MERGE, UPDATE or DELETE its context. It also brings each fragment's updated rows to one
 * task, in order, where it might be cheaper to rewrite the assigned columns than to move the rows.
 * Otherwise it brings the rows of each partition together.
 */
public final class PlanRowLevelWrite extends Rule<LogicalPlan> {
  private static final int HASH_SEED = 42;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof RowLevelWrite write)
        || !(write.operation() instanceof LanceRowLevelOperation change)) {
      return plan;
    }
    LoadedTable target = LoadedTable.of((DataSourceV2Relation) write.table()).orElseThrow();
    LanceRowLevelOperation planned =
        change.planned(StatementContext.of(target, write.query()), isPlainScan(write.query()));
    LogicalPlan bound = RowLevelPlans.withOperation(write, planned);
    Layout layout = target.snapshot().layout();
    if (planned.grouping() == LanceRowLevelOperation.Grouping.BY_SHUFFLE) {
      return bound.mapChildren(query -> byFragment(query, layout));
    }
    boolean staysTogether =
        change.command() == RowLevelOperation.Command.DELETE
            || (isPlainScan(write.query()) && !change.assignsPartition(layout))
            || write.query().exists(PlanRowLevelWrite::isGroupedTarget);
    return !layout.isPartitioned() || staysTogether
        ? bound
        : bound.mapChildren(
            query ->
                ShuffleByLayout.rebalance(
                    query,
                    ShuffleByLayout.partitionOf(query, layout),
                    target
                        .state(
                            ((DataSourceV2Relation) write.table()).options().asCaseSensitiveMap())
                        .options()));
  }

  private static boolean isGroupedTarget(LogicalPlan node) {
    return node instanceof DataSourceV2Relation relation
        && relation.table() instanceof RowLevelOperationTable
        && ScanHints.of(relation.options()).groups() != null;
  }

  private static LogicalPlan byFragment(LogicalPlan query, Layout layout) {
    List<Attribute> columns = Scala.list(query.output());
    Attribute address =
        columns.stream()
            .filter(column -> column.name().equals(ColumnNames.ROW_ADDRESS))
            .findFirst()
            .orElseThrow();
    // Inserted rows have no address, and are spread by their partition or else their values.
    Expression spread =
        new XxHash64(
            Scala.<Expression>seq(
                layout.isPartitioned()
                    ? ShuffleByLayout.partitionOf(query, layout)
                    : columns.stream()
                        .filter(column -> LanceWrite.isHashable(column.dataType()))
                        .toList()),
            HASH_SEED);
    Expression fragment =
        new Coalesce(
            Scala.seq(
                List.of(
                    new ShiftRight(address, Literal.create(Integer.SIZE, DataTypes.IntegerType)),
                    spread)));
    LogicalPlan shuffled =
        Trees.construct(RepartitionByExpression.class, Scala.seq(List.of(fragment)), query);
    SortOrder order =
        new SortOrder(address, Ascending$.MODULE$, NullsLast$.MODULE$, Scala.seq(List.of()));
    return Trees.construct(Sort.class, Scala.seq(List.of(order)), false, shuffled);
  }

  /** A user's function may be so slow that it needs more tasks than there are fragments. */
  private static boolean isPlainScan(LogicalPlan query) {
    if (query instanceof Project || query instanceof Filter) {
      return isPlainScan(query.children().head())
          && Scala.list(query.expressions()).stream()
              .noneMatch(
                  each ->
                      each.exists(
                          part ->
                              part instanceof SubqueryExpression
                                  || part instanceof UserDefinedExpression));
    }
    return query instanceof DataSourceV2Relation || query instanceof LocalRelation;
  }
}
