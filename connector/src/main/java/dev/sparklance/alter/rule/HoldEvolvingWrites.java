package dev.sparklance.alter.rule;

import dev.sparklance.error.Refusal;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.rule.LanceNames;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;

/**
 * Keeps Spark from resolving a write WITH SCHEMA EVOLUTION until {@link EvolveSchema} has seen its
 * source. Spark would give each column the source's type, whatever that does to the stored values.
 */
public final class HoldEvolvingWrites extends Rule<LogicalPlan> {
  private final SparkSession session;

  public HoldEvolvingWrites(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    return EvolvingWrite.of(plan)
        .filter(write -> write.asksForEvolution() || write.autoMergedBy().isPresent())
        .filter(write -> !write.isHeld())
        .flatMap(
            write ->
                LanceNames.relation(session, write.target())
                    .filter(relation -> relation.table() instanceof LoadedTable)
                    .map(relation -> hold(write, relation)))
        .orElseGet(() -> plan.mapChildren(this::apply));
  }

  private static LogicalPlan hold(EvolvingWrite write, DataSourceV2Relation target) {
    if (write.asksForEvolution()) {
      requireEvolvable(target);
    }
    return write.held();
  }

  /** In these cases Spark would drop the new columns without a word, or add them to main. */
  private static void requireEvolvable(DataSourceV2Relation target) {
    LoadedTable table = (LoadedTable) target.table();
    TableRef ref = table.snapshot().table();
    if (SparkRelease.is40()) {
      throw Refusal.unsupported(
          ref,
          "Spark 4.0 cannot MERGE WITH SCHEMA EVOLUTION into it. Add the columns with ALTER"
              + " TABLE, or use Spark 4.1.");
    }
    if (target.catalog().exists(catalog -> catalog instanceof V2SessionCatalog)) {
      throw Refusal.unsupported(
          ref,
          "Spark's own catalog cannot evolve its schema. Merge into lance.`%s`, or set spark.sql.catalog.spark_catalog=dev.sparklance.catalog.LanceSessionCatalog."
              .formatted(ref.location()));
    }
    if (target.catalog().forall(catalog -> catalog.name().equals(LoadedTable.PATH_CATALOG))) {
      throw Refusal.unsupported(
          ref,
          "Spark evolves only a table that it knows by name. Write to lance.`%s`, or append with mergeSchema."
              .formatted(ref.location()));
    }
    if (table.isLoadedWithBranch()) {
      throw Refusal.unsupported(
          ref,
          "Spark cannot evolve a schema through the option branch. Name the branch, as in"
              + " t.branch_x.");
    }
  }
}
