package dev.sparklance.plan;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/**
 * Tells from a name alone, before Spark has resolved it, whether a table is in one of our catalogs.
 */
final class LanceNames {
  private LanceNames() {}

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
