package dev.sparklance.catalog;

import dev.sparklance.LanceDataSource;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.spark.Scala;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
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
        && LanceCatalog.class
            .getName()
            .equals(session.conf().get("spark.sql.catalog." + LanceDataSource.NAME, ""))
        && !session
            .catalog()
            .tableExists(LanceDataSource.NAME + "." + QuotingUtils.quoteIdentifier(name.get(1)))) {
      throw TableDirectory.notATable(TableRef.atPath(name.get(1), StorageOptions.NONE));
    }
  }
}
