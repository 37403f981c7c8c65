package dev.sparklance.statistics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.spark.Scala;
import dev.sparklance.testing.LanceTest;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** Counts the fragments that a statement reads. */
public abstract class StatisticsFixture extends LanceTest {

  /** Runs a query, and returns what Spark's UI shows as the fragments that its first scan read. */
  protected long fragmentsRead(String query) {
    Dataset<Row> frame = spark.sql(query);
    frame.queryExecution().toRdd().count();
    return scans(frame.queryExecution().executedPlan())
        .findFirst()
        .map(scan -> scan.metrics().apply("fragmentsRead").value())
        .orElse(0L);
  }

  /** How many of the nodes that a statement ran are of a class. */
  protected long countNodes(String statement, Class<?> kind) {
    Dataset<Row> frame = spark.sql(statement);
    frame.collect();
    return nodes(frame.queryExecution().executedPlan()).filter(kind::isInstance).count();
  }

  private static Stream<SparkPlan> scans(SparkPlan plan) {
    return nodes(plan).filter(BatchScanExec.class::isInstance);
  }

  private static Stream<SparkPlan> nodes(SparkPlan plan) {
    Stream<SparkPlan> below =
        plan instanceof AdaptiveSparkPlanExec adaptive
            ? Stream.of(adaptive.executedPlan())
            : plan instanceof QueryStageExec stage
                ? Stream.of(stage.plan())
                : plan instanceof CommandResultExec command
                    ? Stream.of(command.commandPhysicalPlan())
                    : Scala.list(plan.children()).stream();
    return Stream.concat(Stream.of(plan), below.flatMap(StatisticsFixture::nodes));
  }

  /**
   * Asserts a query's rows against a read without statistics, and how many fragments it reads with
   * them.
   */
  protected void assertReads(long fragments, String query) {
    List<String> rows = rows(query);
    assertThat(fragmentsRead(query)).as(query).isEqualTo(fragments);
    sql("SET spark.lance.use_statistics=false");
    assertThat(rows).as(query).isEqualTo(rows(query));
    sql("RESET spark.lance.use_statistics");
  }
}
