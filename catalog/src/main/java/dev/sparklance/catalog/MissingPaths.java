package dev.sparklance.catalog;

import dev.sparklance.LanceDataSource;
import dev.sparklance.spark.Scala;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Identifier;
import scala.runtime.BoxedUnit;

/**
 * Says so when lance.`path` holds no table. The catalog can only report an absence, on which Spark
 * goes on to try the path as plain files and complains of that instead.
 */
final class MissingPaths extends Rule<LogicalPlan> {
  private final SparkSession session;

  MissingPaths(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    plan.foreach(
        node -> {
          if (node instanceof UnresolvedRelation relation) {
            check(Scala.list(relation.multipartIdentifier()));
          }
          return BoxedUnit.UNIT;
        });
    return plan;
  }

  private void check(List<String> name) {
    if (name.size() == 2
        && name.get(0).equals(LanceDataSource.NAME)
        && name.get(1).contains("/")
        && session
                .sessionState()
                .analyzer()
                .CatalogAndIdentifier()
                .unapply(Scala.seq(name))
                .get()
                ._1()
            instanceof LanceCatalog catalog) {
      catalog.requirePath(Identifier.of(new String[0], name.get(1)));
    }
  }
}
