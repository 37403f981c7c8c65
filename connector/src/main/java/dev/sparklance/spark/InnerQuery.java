package dev.sparklance.spark;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;

/** Runs a query within the planning of another, so that both read the same versions. */
public final class InnerQuery {
  private InnerQuery() {}

  public static LogicalPlan relation(Table table) {
    return DataSourceV2Relation.create(table, Option.empty(), Option.empty());
  }

  /** An action on a DataFrame would be a query of its own. */
  public static LogicalPlan optimize(LogicalPlan analyzed) {
    return session().sessionState().optimizer().execute(analyzed);
  }

  public static SparkPlan prepare(LogicalPlan optimized) {
    return QueryExecution.prepareExecutedPlan(session(), optimized);
  }

  public static Dataset<Row> frame(LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(session(), plan);
  }

  private static SparkSession session() {
    return SparkSession.active();
  }
}
