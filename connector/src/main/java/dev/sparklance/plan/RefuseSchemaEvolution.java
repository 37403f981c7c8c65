package dev.sparklance.plan;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Spark 4.0 accepts MERGE WITH SCHEMA EVOLUTION, and then drops the new columns without a word. */
final class RefuseSchemaEvolution extends Rule<LogicalPlan> {
  private final SparkSession session;

  RefuseSchemaEvolution(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.exists(
        node ->
            node instanceof MergeIntoTable merge
                && merge.withSchemaEvolution()
                && LanceNames.isInLanceCatalog(session, merge.targetTable()))) {
      throw new UnsupportedOperationException(
          "Spark 4.0 cannot MERGE WITH SCHEMA EVOLUTION into a Lance table. Add the columns with"
              + " ALTER TABLE, or use Spark 4.1.");
    }
    return plan;
  }
}
