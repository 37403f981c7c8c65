package dev.sparklance.rowlevel.rule;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.layout.Layout;
import dev.sparklance.rowlevel.LanceRowLevelOperation;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import dev.sparklance.table.ColumnNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.RowDeltaUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Keeps the columns that an UPDATE or MERGE does not assign out of its scan and its join. Spark
 * passes NULL in their place, and the writer fetches them for just the rows that change.
 */
public final class CarryUnassignedColumns extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof RowLevelWrite write)
        || !plan.resolved()
        || !(write.operation() instanceof LanceRowLevelOperation change)) {
      return plan;
    }
    LogicalPlan query = write.query();
    List<List<Expression>> updates = updates(query);
    List<String> names = Scala.list(query.output()).stream().map(Attribute::name).toList();
    Map<Integer, Attribute> unassigned = new HashMap<>();
    for (Attribute column : Scala.list(((LogicalPlan) write.table()).output())) {
      int position = names.indexOf(column.name());
      if (position >= 0
          && ColumnNames.isAddressable(column.name())
          && updates.stream().allMatch(values -> isJust(column, values.get(position)))) {
        unassigned.put(position, column);
      }
    }
    if (updates.isEmpty() || unassigned.isEmpty()) {
      return plan;
    }
    List<String> carried = unassigned.values().stream().map(Attribute::name).toList();
    // The shuffle before the write needs each row's partition, and the constraints need their
    // columns.
    Snapshot table = LoadedTable.of((DataSourceV2Relation) write.table()).orElseThrow().snapshot();
    Layout layout = table.layout();
    List<String> checked =
        List.of(
            table
                .table()
                .naming(
                    () ->
                        CheckConstraints.of(table.properties())
                            .columnsOf(((DataSourceV2Relation) write.table()).schema()))
                .fieldNames());
    unassigned
        .values()
        .removeIf(column -> layout.partitionsBy(column.name()) || checked.contains(column.name()));
    Set<String> asNulls =
        unassigned.values().stream().map(Attribute::name).collect(Collectors.toSet());

    return RowLevelPlans.withOperation(
        (RowLevelWrite) Trees.withChildren(plan, without(unassigned, query)),
        change.carrying(carried, asNulls));
  }

  /** The values of an updated row, for each clause that updates. */
  private static List<List<Expression>> updates(LogicalPlan query) {
    Stream<List<Expression>> rows =
        query instanceof Project project
            ? Stream.of(Scala.list(project.expressions()))
            : Scala.list(query.expressions()).stream()
                .filter(MergeRows.Keep.class::isInstance)
                .map(keep -> Scala.list(((MergeRows.Keep) keep).output()));
    return rows.filter(CarryUnassignedColumns::isUpdate).toList();
  }

  private static LogicalPlan without(Map<Integer, Attribute> unassigned, LogicalPlan query) {
    if (query instanceof Project project) {
      List<NamedExpression> columns = Scala.list(project.projectList());
      unassigned.forEach(
          (position, column) ->
              columns.set(position, Trees.alias(constant(column), column.name())));
      return new Project(Scala.seq(columns), project.child());
    }
    return query.mapExpressions(
        clause -> {
          if (!(clause instanceof MergeRows.Keep keep) || !isUpdate(Scala.list(keep.output()))) {
            return clause;
          }
          List<Expression> children = Scala.list(clause.children());
          int firstValue = children.size() - keep.output().size();
          unassigned.forEach(
              (position, column) -> children.set(firstValue + position, constant(column)));
          return clause.withNewChildren(Scala.seq(children));
        });
  }

  private static Expression constant(Attribute column) {
    return Literal.create(null, column.dataType());
  }

  private static boolean isUpdate(List<Expression> values) {
    return unwrap(values.get(0)) instanceof Literal operation
        && Integer.valueOf(RowDeltaUtils.UPDATE_OPERATION()).equals(operation.value());
  }

  private static boolean isJust(Attribute column, Expression value) {
    return unwrap(value) instanceof Attribute attribute
        && attribute.exprId().equals(column.exprId());
  }

  private static Expression unwrap(Expression value) {
    return value instanceof Alias || value instanceof AssertNotNull
        ? unwrap(value.children().head())
        : value;
  }
}
