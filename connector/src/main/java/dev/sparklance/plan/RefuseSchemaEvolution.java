package dev.sparklance.plan;

import dev.sparklance.LanceTable;
import dev.sparklance.engine.TableRef;
import dev.sparklance.spark.SparkRelease;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import scala.runtime.BoxedUnit;

/**
 * Spark accepts MERGE WITH SCHEMA EVOLUTION where it cannot evolve the table, and then drops the
 * new columns without a word: always on 4.0, and later for the tables of its own catalog.
 */
final class RefuseSchemaEvolution extends Rule<LogicalPlan> {
  private final SparkSession session;

  RefuseSchemaEvolution(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    plan.foreach(
        node -> {
          if (node instanceof MergeIntoTable merge && merge.withSchemaEvolution()) {
            // By the time that Spark has resolved the target, it may have rewritten the MERGE.
            session.sessionState().analyzer().execute(merge.targetTable()).foreach(this::check);
          }
          return BoxedUnit.UNIT;
        });
    return plan;
  }

  private BoxedUnit check(LogicalPlan target) {
    if (target instanceof DataSourceV2Relation relation
        && relation.table() instanceof LanceTable table) {
      TableRef ref = table.snapshot().table();
      if (SparkRelease.is40()) {
        throw ref.refusal(
            "Spark 4.0 cannot MERGE WITH SCHEMA EVOLUTION into it. Add the columns with ALTER"
                + " TABLE, or use Spark 4.1.");
      }
      if (relation.catalog().exists(catalog -> catalog instanceof V2SessionCatalog)) {
        throw ref.refusal(
            "Spark's own catalog cannot evolve its schema. Merge into lance.`%s`, or set spark.sql.catalog.spark_catalog=dev.sparklance.catalog.LanceSessionCatalog."
                .formatted(ref.location()));
      }
    }
    return BoxedUnit.UNIT;
  }
}
