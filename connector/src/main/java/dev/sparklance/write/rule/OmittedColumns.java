package dev.sparklance.write.rule;

import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructField;

/**
 * Lets an INSERT leave out columns on Spark 4.0, which fills them with their defaults only for its
 * own formats. Later releases do it for every table.
 */
public final class OmittedColumns extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof InsertIntoStatement insert)
        || !insert.query().resolved()
        || !(insert.table() instanceof DataSourceV2Relation relation
            && relation.table() instanceof LoadedTable)) {
      return plan;
    }
    List<String> listed = Scala.list(insert.userSpecifiedCols());
    List<NamedExpression> values = new ArrayList<>(Scala.list(insert.query().output()));
    if (!insert.byName() && listed.size() != values.size()) {
      return plan;
    }
    Set<String> given = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    given.addAll(insert.byName() ? List.of(insert.query().schema().fieldNames()) : listed);
    List<StructField> omitted =
        Arrays.stream(relation.schema().fields())
            .filter(
                column ->
                    !given.contains(column.name())
                        && (column.nullable() || column.getCurrentDefaultValue().isDefined()))
            .toList();
    if (omitted.isEmpty()) {
      return plan;
    }
    for (StructField column : omitted) {
      values.add(
          Trees.alias(ResolveDefaultColumns.getDefaultValueExprOrNullLit(column), column.name()));
      if (!insert.byName()) {
        listed.add(column.name());
      }
    }
    return new InsertIntoStatement(
        insert.table(),
        insert.partitionSpec(),
        Scala.seq(listed),
        new Project(Scala.seq(values), insert.query()),
        insert.overwrite(),
        insert.ifPartitionNotExists(),
        insert.byName());
  }
}
