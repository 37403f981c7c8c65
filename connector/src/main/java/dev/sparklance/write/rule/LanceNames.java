package dev.sparklance.write.rule;

import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Tells what a name means before Spark has resolved it. */
public final class LanceNames {
  private LanceNames() {}

  /** The table that a statement names, loaded apart from the statement if Spark has yet to. */
  public static Optional<DataSourceV2Relation> relation(SparkSession session, LogicalPlan table) {
    LogicalPlan found = table.resolved() ? table : session.sessionState().analyzer().execute(table);
    while (found instanceof SubqueryAlias alias) {
      found = alias.child();
    }
    return found instanceof DataSourceV2Relation relation
        ? Optional.of(relation)
        : Optional.empty();
  }

  /** From the name alone. */
  static boolean isInLanceCatalog(SparkSession session, LogicalPlan table) {
    if (table instanceof SubqueryAlias alias) {
      return isInLanceCatalog(session, alias.child());
    }
    String current =
        session.conf().get("spark.sql.catalog." + session.catalog().currentCatalog(), "");
    return table instanceof UnresolvedRelation relation
        && session
            .conf()
            .get("spark.sql.catalog." + relation.multipartIdentifier().head(), current)
            .startsWith("dev.sparklance.");
  }
}
