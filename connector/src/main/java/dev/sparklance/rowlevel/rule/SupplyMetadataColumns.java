package dev.sparklance.rowlevel.rule;

import dev.sparklance.rowlevel.LanceRowLevelOperation;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.collection.immutable.Seq;

/**
 * Lets an UPDATE, DELETE or MERGE use any metadata column of its target. Spark resolves them all,
 * but then scans only those that the writer asks for.
 */
public final class SupplyMetadataColumns extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof RowLevelWrite write
            && plan.resolved()
            && write.operation() instanceof LanceRowLevelOperation
        ? plan.mapChildren(SupplyMetadataColumns::supply)
        : plan;
  }

  private static LogicalPlan supply(LogicalPlan plan) {
    LogicalPlan node = plan.mapChildren(SupplyMetadataColumns::supply);
    List<Attribute> missing =
        Scala.list(node.missingInput().toSeq()).stream()
            .filter(column -> MetadataAttribute.isValid(column.metadata()))
            .toList();
    return missing.isEmpty() ? node : node.mapChildren(child -> adding(missing, child));
  }

  private static LogicalPlan adding(List<Attribute> columns, LogicalPlan plan) {
    if (!plan.exists(SupplyMetadataColumns::isTarget)) {
      return plan;
    }
    if (plan instanceof DataSourceV2Relation target) {
      return Trees.replacing(target, target.output(), concat(target.output(), columns));
    }
    LogicalPlan node = plan.mapChildren(child -> adding(columns, child));
    return node instanceof Project project
        ? new Project(concat(project.projectList(), columns), project.child())
        : node;
  }

  private static boolean isTarget(LogicalPlan plan) {
    return plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof RowLevelOperationTable;
  }

  private static <T> Seq<T> concat(Seq<? extends T> first, List<? extends T> second) {
    return Scala.seq(
        Stream.<T>concat(Scala.list(first).stream(), second.stream()).distinct().toList());
  }
}
