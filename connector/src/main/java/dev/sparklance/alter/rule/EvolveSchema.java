package dev.sparklance.alter.rule;

import dev.sparklance.alter.Evolution;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;

/**
 * Evolves the table of a write that {@link HoldEvolvingWrites} has held, and converts the values
 * that it writes to the table's types. Spark then runs it as a plain write.
 */
public final class EvolveSchema extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    return EvolvingWrite.of(plan)
        .filter(write -> write.isHeld() && write.target().resolved() && write.rows().resolved())
        .map(EvolveSchema::evolve)
        .orElseGet(() -> plan.mapChildren(this::apply));
  }

  private static LogicalPlan evolve(EvolvingWrite write) {
    DataSourceV2Relation relation = (DataSourceV2Relation) write.target().collectLeaves().head();
    LoadedTable table = (LoadedTable) relation.table();
    Evolution evolution =
        new Evolution(table.snapshot(), relation.schema(), isByName(write.plan()), Set.of());
    if (!(write.plan() instanceof MergeIntoTable)) {
      LogicalPlan rows = converted(write, evolution);
      return write.released(altered(write.target(), evolution.changes()), rows);
    }
    MergeAssignments assignments = new MergeAssignments(evolution, write.rows());
    LogicalPlan merge = write.released(write.target(), write.rows());
    LogicalPlan converted = assignments.admit(merge);
    if (write.asksForEvolution()) {
      return Trees.replacing(
          converted, write.target(), altered(write.target(), evolution.changes()));
    }
    if (evolution.addsFields()) {
      throw Refusal.unsupported(
          table.snapshot().table(),
          "%s is set, but this MERGE would drop the source's new columns. Write MERGE WITH SCHEMA EVOLUTION, or leave them out."
              .formatted(write.autoMergedBy().orElseThrow()));
    }
    return merge;
  }

  private static boolean isByName(LogicalPlan plan) {
    if (plan instanceof InsertIntoStatement insert) {
      return insert.byName() || insert.userSpecifiedCols().nonEmpty();
    }
    return !(plan instanceof V2WriteCommand write) || write.isByName();
  }

  /** An insert's rows, with the types that the table is to have. */
  private static LogicalPlan converted(EvolvingWrite write, Evolution evolution) {
    List<Attribute> columns = Scala.list(write.rows().output());
    List<String> listed =
        write.plan() instanceof InsertIntoStatement insert
            ? Scala.list(insert.userSpecifiedCols())
            : List.of();
    if (!listed.isEmpty() && listed.size() != columns.size()) {
      // Spark reports it.
      return write.rows();
    }
    StructType source = new StructType();
    for (int i = 0; i < columns.size(); i++) {
      source =
          source.add(
              listed.isEmpty() ? columns.get(i).name() : listed.get(i), columns.get(i).dataType());
    }
    List<Optional<Evolution.Conversion>> conversions = evolution.admit(source);
    List<NamedExpression> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Attribute column = columns.get(i);
      values.add(
          Trees.alias(
              RowExpressions.unresolved(
                  Evolution.convert(conversions.get(i), ExpressionUtils.column(column))),
              column.name()));
    }
    return new Project(Scala.seq(values), write.rows());
  }

  private static LogicalPlan altered(LogicalPlan target, List<TableChange> changes) {
    if (!(target instanceof DataSourceV2Relation relation)) {
      return target.mapChildren(child -> altered(child, changes));
    }
    try {
      Table table =
          changes.isEmpty()
              ? relation.table()
              : ((TableCatalog) relation.catalog().get())
                  .alterTable(relation.identifier().get(), changes.toArray(TableChange[]::new));
      // Spark 4.1 can go on to retype even the columns that a MERGE does not assign.
      return ((LoadedTable) table).withFixedSchema().replaceIn(relation);
    } catch (NoSuchTableException e) {
      return ExceptionUtils.rethrow(e);
    }
  }
}
