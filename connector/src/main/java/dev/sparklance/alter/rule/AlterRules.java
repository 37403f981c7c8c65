package dev.sparklance.alter.rule;

import dev.sparklance.error.Refusal;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.storage.TableRef;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.ResolvedFieldName;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.AlterColumns;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.types.StructField;
import scala.runtime.BoxedUnit;

/** What ALTER TABLE on a Lance table needs from the analyzer. */
public final class AlterRules extends Rule<LogicalPlan> {
  /**
   * Spark refuses SET NOT NULL because it cannot check the rows. We do, so it is told that all is
   * well.
   */
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof AlterColumns && alteredTable(plan).isPresent()
        ? plan.mapExpressions(AlterRules::asRequired)
        : plan;
  }

  /** Spark's own catalog would change its metastore, and leave the table as it is. */
  public static BoxedUnit refuseInSparksCatalog(LogicalPlan plan) {
    Optional<ResolvedTable> altered =
        alteredTable(plan).filter(resolved -> resolved.catalog() instanceof V2SessionCatalog);
    if (altered.isPresent()) {
      TableRef table = ((LoadedTable) altered.get().table()).snapshot().table();
      throw Refusal.unsupported(
          table,
          "Spark's own catalog cannot alter it. Alter lance.`%s`, or set spark.sql.catalog.spark_catalog=dev.sparklance.catalog.LanceSessionCatalog."
              .formatted(table.location()));
    }
    return BoxedUnit.UNIT;
  }

  private static Optional<ResolvedTable> alteredTable(LogicalPlan plan) {
    return plan instanceof AlterTableCommand alter
            && alter.table() instanceof ResolvedTable resolved
            && resolved.table() instanceof LoadedTable
        ? Optional.of(resolved)
        : Optional.empty();
  }

  private static Expression asRequired(Expression expression) {
    if (expression instanceof ResolvedFieldName name) {
      StructField field = name.field();
      return new ResolvedFieldName(
          name.path(), new StructField(field.name(), field.dataType(), false, field.metadata()));
    }
    return expression.mapChildren(AlterRules::asRequired);
  }
}
