package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.rowlevel.rule.PlanRowLevelWrite;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import dev.sparklance.testing.ReadPaths;
import dev.sparklance.write.rule.BindStatement;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.Test;

/** The steps of a read reach every filter, and show their choices. */
class ReadPlanningTest extends LanceTest {
  private static final String ROWS =
      "SELECT id, id %% 7 day, md5(string(id)) s, array(float(id), 1F) v FROM range(0, %d, 1, %d)";

  @Test
  void aHundredAndTwentyRowsReachEveryPathOfAShrunkenCostModel() {
    sql(
        "SET spark.lance.cost_model_divisor = 4096",
        "CREATE TABLE cat.t USING lance AS " + ROWS.formatted(120, 1),
        "CREATE TEMPORARY VIEW truth AS " + ROWS.formatted(120, 1) + " WHERE id % 11 <> 3",
        "CREATE TABLE cat.keys USING lance AS SELECT id, id % 50 tag FROM range(120)");
    try (ReadPaths paths = new ReadPaths()) {
      assertThat(ordered("SELECT id FROM cat.t ORDER BY s LIMIT 3"))
          .isEqualTo(ordered("SELECT id FROM range(120) ORDER BY md5(string(id)) LIMIT 3"));
      sql("DELETE FROM cat.t WHERE id % 11 = 3", "CREATE INDEX i ON cat.t (day)");
      for (String query :
          List.of(
              "SELECT * FROM $t",
              "SELECT s FROM $t WHERE id > 5",
              "SELECT s FROM $t WHERE id < 20",
              "SELECT s FROM $t WHERE id = 50",
              "SELECT day, sum(id) FROM $t GROUP BY day",
              "SELECT count(*) FROM $t WHERE day = 2",
              "SELECT max(day) FROM $t",
              "SELECT count(id) FROM $t",
              "SELECT /*+ BROADCAST(k) */ t.s FROM $t t JOIN cat.keys k ON t.id = k.id WHERE k.tag"
                  + " < 2")) {
        List<String> truth = rows(query.replace("$t", "truth"));
        for (boolean on : List.of(false, true)) {
          sql("SET spark.lance.jvm_decoder=" + on, "SET spark.lance.join_filters=" + on);
          assertThat(rows(query.replace("$t", "cat.t"))).as(query).isEqualTo(truth);
        }
      }
      assertThat(paths.taken()).containsExactlyInAnyOrder(ReadPath.values());
    }
  }

  @Test
  void thePlanAndTheMetricsShowTheChoices() {
    sql(
        "CREATE TABLE cat.t USING lance AS " + ROWS.formatted(400, 4),
        "CREATE INDEX by_id ON cat.t (id)");
    Dataset<Row> query = spark.sql("SELECT day FROM cat.t WHERE id BETWEEN 150 AND 151");
    assertThat(rows(query)).containsExactly("3", "4");
    BatchScanExec scan =
        (BatchScanExec) query.queryExecution().executedPlan().collectLeaves().head();
    assertThat(scan.scan().description())
        .contains("Indexes: [by_id]", "AccessPath: fetch by id or filtered scan");
    assertThat(
            Stream.of("fragmentsRead", "fragmentsSkipped", "FETCH", "SCAN")
                .map(name -> scan.metrics().apply(name).value()))
        .containsExactly(1L, 3L, 1L, 0L);
  }

  @Test
  void fragmentsThatAreOlderThanAColumnHoldOnlyItsNulls() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, 4, 1, 2)",
        "ALTER TABLE cat.t ADD COLUMN n INT",
        "INSERT INTO cat.t VALUES (9, 1)");
    assertThat(spark.sql("SELECT id FROM cat.t WHERE n > 0").rdd().getNumPartitions()).isOne();
    assertThat(rows("SELECT id FROM cat.t WHERE n > 0")).containsExactly("9");
    assertThat(rows("SELECT count(*) FROM cat.t WHERE n > 0 OR n IS NULL")).containsExactly("5");
    assertThat(rows("SELECT count(*) FROM cat.t WHERE n > 0 AND id < 9")).containsExactly("0");
  }

  @Test
  void aMergeKeepsItsFilterBesideALookupByKey() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, id % 7 day, 0 n FROM range(0, 70, 1, 1)",
        "CREATE INDEX by_id ON cat.t (id)");
    String merge =
        "MERGE INTO cat.t t USING (SELECT id FROM range(14)) s ON t.id = s.id AND t.day = %d WHEN"
            + " MATCHED THEN UPDATE SET n = %s";
    assertThat(rows("EXPLAIN " + merge.formatted(1, "1")).get(0))
        .containsPattern("PushedFilters: \\[[^\\]]*day = 1")
        .contains("dynamicpruning");
    SparkSession other = newSession();
    Meanwhile.register(spark, () -> other.sql(merge.formatted(2, "2")));
    sql(merge.formatted(1, "meanwhile(1)"));
    assertThat(rows("SELECT id, n FROM cat.t WHERE n > 0"))
        .containsExactly("1|1", "2|2", "8|1", "9|2");
  }

  @Test
  void aSearchLeavesARangeToLanceAtAnySizeAndExplainRunsNoFilter() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)') AS "
            + ROWS.formatted(300_000, 1));
    String search = "SELECT id FROM vector_search('cat.t', array(0F, 1F), 2, filter => \"%s\")";
    assertThat(rows("EXPLAIN " + search.formatted("id >= 70")).get(0)).contains("Filter: by Lance");
    assertThat(rows(search.formatted("id >= 70"))).containsExactly("70", "71");
    String failing = search.formatted("assert_true(id < 0) IS NULL");
    assertThat(rows("EXPLAIN " + failing).get(0)).contains("Filter: by Spark");
    assertFails(failing).contains("is not true");
  }

  @Test
  void aStatementWithoutItsContextIsRefused() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT 1 id",
        "SET spark.sql.optimizer.excludedRules = "
            + BindStatement.class.getName()
            + ","
            + PlanRowLevelWrite.class.getName());
    assertFails("INSERT INTO cat.t SELECT id + 1 FROM cat.t")
        .contains("without the connector's rules");
    assertFails("UPDATE cat.t SET id = 2").contains("without the connector's rules");
    assertThat(version("t")).isOne();
  }
}
