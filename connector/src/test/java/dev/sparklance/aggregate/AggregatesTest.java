package dev.sparklance.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.aggregate.rule.LanceAggregateExec;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.spark.Scala;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.ReadPaths;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which aggregations Lance starts, and that the answers are those of Spark alone. */
@Tag("slow")
class AggregatesTest extends LanceTest {
  private static final int ROWS = 120_000;

  private enum By {
    LANCE,
    /** In our tasks, which found that Lance could not, or need not. */
    FALLBACK,
    BOTH,
    SPARK
  }

  /** Floats are whole, so that the order of adding them does not show. */
  private void createTable(String properties) {
    sql(
        """
        CREATE TABLE cat.t USING lance TBLPROPERTIES (max_rows_per_file = 25000 %s) AS SELECT
          id,
          if(id %% 11 = 0, NULL, int(id %% 7) - 3) i,
          tinyint(id %% 5) b,
          element_at(array('', 'a', 'é', 'it\\'s', NULL), int(id %% 5) + 1) s,
          if(id %% 13 = 0, NULL, id %% 2 = 0) ok,
          date_add(DATE'1969-12-30', int(id %% 4)) dt,
          timestamp_micros(id %% 3 - 1) ts,
          if(id %% 17 = 0, NULL, CAST((id %% 1000 - 400) / 100 AS DECIMAL(15,2))) m,
          CAST(id %% 9 / 100 AS DECIMAL(15,2)) r,
          CAST(id / 7 AS DECIMAL(38,18)) w,
          if(id %% 19 = 0, NULL, double(id %% 100)) d,
          float(id %% 10) f,
          CAST(NULL AS DECIMAL(20,2)) nothing,
          array(id) list,
          id %% 6 `c1`,
          id %% 4 `Odd Name`
        FROM range(0, %d, 1, 2)
        """
            .formatted(properties, ROWS));
  }

  @Test
  void sumsCountsAndExtremesAgreeWithSpark() {
    createTable("");
    assertAll(
        By.LANCE,
        "SELECT s, ok, count(*), count(i), sum(i), sum(b), sum(id), avg(i), avg(id) FROM cat.t"
            + " GROUP BY ALL",
        "SELECT dt, ts, sum(m), avg(m), sum(w), avg(w), sum(nothing), avg(nothing) FROM cat.t GROUP"
            + " BY ALL",
        "SELECT i, sum(d), avg(d), sum(f), sum(d * (1 - d) + i), count(d * 2) FROM cat.t GROUP BY"
            + " i",
        "SELECT m, min(i), max(id), min(dt), max(ts), min(w), max(ok), max(nothing) FROM cat.t"
            + " GROUP BY m",
        "SELECT sum(m * (1 - r)), sum(m * (1 - r) * (1 + r)), avg(m + r), sum(m * i) FROM cat.t",
        "SELECT S, B, sum(M) FROM cat.t WHERE ID > 9 GROUP BY S, B",
        "SELECT x, y, sum(z) FROM (SELECT s x, s y, m * r z FROM cat.t) GROUP BY x, y",
        "SELECT c1, `Odd Name`, sum(c1), try_sum(i), try_avg(m) FROM cat.t GROUP BY ALL",
        "SELECT DISTINCT s, dt FROM cat.t",
        "SELECT id FROM range(3) o WHERE id > (SELECT avg(m) FROM cat.t WHERE c1 = o.id)",
        "SELECT b, count(DISTINCT s), sum(m) FROM cat.t GROUP BY b",
        "SELECT count(*), sum(total) FROM (SELECT id, sum(m) total FROM cat.t GROUP BY id)",
        "SELECT b, sum(m) FROM cat.t WHERE s IN ('a', 'é') AND d > 3 AND id < 100000 GROUP BY b");
    // Skipping would leave too few rows for Lance to be asked.
    sql("SET spark.lance.use_statistics=false");
    assertAll(
        By.FALLBACK,
        "SELECT s, sum(m), avg(d), count(*), min(dt), try_sum(i) FROM cat.t WHERE id IN (0, 17, 18,"
            + " 70001) GROUP BY s",
        "SELECT sum(m), avg(m), count(*), max(i) FROM cat.t WHERE id = -1");
  }

  @Test
  void whatLanceWouldGetWrongIsLeftToSpark() {
    createTable("");
    assertAll(
        By.SPARK,
        "SELECT d, count(*) FROM cat.t GROUP BY d",
        "SELECT s, max(d) FROM cat.t GROUP BY s",
        "SELECT s, sum(i * i) FROM cat.t GROUP BY s",
        "SELECT s, sum(w * w) FROM cat.t GROUP BY s",
        "SELECT s, sum(m / 3) FROM cat.t GROUP BY s",
        "SELECT s, sum(CAST(w AS DECIMAL(12,1))) FROM cat.t GROUP BY s",
        "SELECT s COLLATE UTF8_LCASE, count(*) FROM cat.t GROUP BY 1",
        "SELECT s, count(list) FROM cat.t GROUP BY s",
        "SELECT s, count(i, m) FROM cat.t GROUP BY s",
        "SELECT s, sum(i) FILTER (WHERE ok) FROM cat.t GROUP BY s",
        "SELECT _fragid, count(*) FROM cat.t GROUP BY _fragid",
        "SELECT s, sum(i) FROM cat.t WHERE reverse(s) = 'a' GROUP BY s",
        "SELECT s, sum(i) FROM cat.t WHERE d IN (1, 2) GROUP BY s",
        "SELECT s, sum(i) FROM cat.t WHERE i = 1 OR (b = 2 AND id % 3 = 0) GROUP BY s",
        "SELECT s, sum(i) FROM cat.t WHERE id > (SELECT int(avg(b)) * 1000 FROM cat.t) GROUP BY s",
        "SELECT s, sum(i) FROM (SELECT * FROM cat.t LIMIT 50000) GROUP BY s",
        "SELECT s, sum(i) FROM (SELECT * FROM cat.t OFFSET 50000) GROUP BY s",
        "SELECT s, b, sum(i) FROM cat.t GROUP BY ROLLUP (s, b)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void changedTablesAndIndexesGiveTheSame(boolean stableRowIds) {
    createTable(", enable_stable_row_ids = " + stableRowIds);
    sql(
        "CREATE INDEX by_i ON cat.t USING btree (i)",
        "ALTER TABLE cat.t DROP COLUMN b",
        "ALTER TABLE cat.t ADD COLUMN added INT FIRST",
        "DELETE FROM cat.t WHERE id % 23 = 0",
        "UPDATE cat.t SET added = 1, i = 2 WHERE id % 29 = 0");
    assertAll(
        By.LANCE,
        "SELECT added, s, sum(m), count(*) FROM cat.t GROUP BY ALL",
        "SELECT s, sum(m), count(added) FROM cat.t WHERE i >= 2 AND d < 50 GROUP BY s",
        "SELECT s, sum(m) FROM cat.t VERSION AS OF 1 GROUP BY s");
  }

  @Test
  void columnsThatWeConvertAreLeftToSparkAndBlobsDoNoHarm() {
    sql(
        """
        CREATE TABLE cat.t USING lance TBLPROPERTIES (
          'u.lance.type' = 'uint64', 'k.lance.type' = 'dictionary(string, int8)', 'p.lance.type' = 'blob')
        AS SELECT id %% 3 g, CAST(id AS DECIMAL(20,0)) u, string(id %% 4) k, binary(if(id = 5, 'x', NULL)) p
        FROM range(0, %d, 1, 2)
        """
            .formatted(ROWS));
    assertAll(By.LANCE, "SELECT g, count(*) FROM cat.t WHERE g > 0 GROUP BY g");
    assertAll(
        By.SPARK,
        "SELECT g, sum(u) FROM cat.t GROUP BY g",
        "SELECT k, count(*) FROM cat.t GROUP BY k",
        "SELECT g, count(p) FROM cat.t GROUP BY g");
  }

  @Test
  void longExpressionsAreLeftToSparkQuickly() {
    createTable("");
    String sum = "SELECT b, sum(%s) FROM cat.t GROUP BY b";
    assertAll(By.LANCE, sum.formatted("m::DECIMAL(38,2)" + " + m".repeat(14)));
    assertAll(By.SPARK, sum.formatted("m" + " + m".repeat(40)));

    String doubled = "SELECT b, d FROM cat.t";
    for (int i = 0; i < 40; i++) {
      doubled = "SELECT b, d + d d FROM (%s)".formatted(doubled);
    }
    assertAll(By.SPARK, "SELECT b, sum(d) FROM (%s) GROUP BY b".formatted(doubled));
  }

  @Test
  void overflowEndsAsItDoesInSpark() {
    sql(
        """
        CREATE TABLE cat.t USING lance AS SELECT
          id %% 2 g,
          if(id IN (0, 2, 4), 9223372036854775807, id) l,
          CAST(if(id IN (0, 2, 4, 6), 9e37BD, id) AS DECIMAL(38,0)) m,
          CAST(if(id = 0, 12e18BD, id) AS DECIMAL(20,0)) factor,
          if(id = 1, 1e15BD, 1BD)::BIGINT large
        FROM range(0, %d, 1, 2)
        """
            .formatted(ROWS));
    List<String> overflowing =
        Stream.of("sum(l)", "sum(m)", "avg(m)", "sum(factor * factor)")
            .map("SELECT g, %s FROM cat.t GROUP BY g"::formatted)
            .toList();
    assertAll(By.BOTH, "SELECT g, try_sum(l), try_sum(m), sum(large) FROM cat.t GROUP BY g");
    for (boolean onDriver : List.of(true, false)) {
      sql("SET spark.lance.driver_lookups=" + onDriver);
      overflowing.forEach(query -> assertFails(query).containsPattern("OVERFLOW|OUT_OF_RANGE"));
    }
    sql("SET spark.sql.ansi.enabled=false");
    assertAll(By.BOTH, overflowing.toArray(String[]::new));
  }

  @Test
  void boundsThatSparkChecksTooAreAppliedAndEqualStagesAreReused() {
    sql("CREATE TABLE cat.t USING lance AS SELECT id, id % 3 g FROM range(0, 300000, 1, 2)");
    String counts = "SELECT g, count(*) n FROM cat.t WHERE id >= %d GROUP BY g";
    for (boolean adaptive : List.of(true, false)) {
      sql("SET spark.sql.adaptive.enabled=" + adaptive);
      assertAll(By.LANCE, counts.formatted(30));
      assertThat(rows(String.join(" UNION ALL ", counts.formatted(30), counts.formatted(60))))
          .containsExactly("0|99980", "0|99990", "1|99980", "1|99990", "2|99980", "2|99990");
    }
    assertThat(plan(counts.formatted(30) + " UNION ALL " + counts.formatted(30)))
        .containsOnlyOnce("LanceAggregate")
        .contains("ReusedExchange", "keys=[g#", "PushedFilters: [");
  }

  @Test
  void aSubquerysKeysLoseTheRepeatsOfOtherFragmentsInTheirTask() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT pmod(xxhash64(id), %d) k FROM range(0, %d, 1, 32)"
            .formatted(ROWS / 20, ROWS));

    assertAll(By.LANCE, "SELECT count(*) FROM range(9999) WHERE id * 7 IN (SELECT k FROM cat.t)");
  }

  @Test
  void aSubquerysKeysLoseTheirRepeatsIfTheyHaveMany() {
    sql(
        """
        CREATE TABLE cat.t USING lance AS SELECT
          id, id DIV 4 clustered, nullif(pmod(xxhash64(id), 5000), 7) scattered, id %% 3 n
        FROM range(0, %d, 1, 2)
        """
            .formatted(ROWS),
        "CREATE TEMP VIEW o AS SELECT id * 7 k FROM range(6000)");
    assertAll(
        By.LANCE,
        "SELECT count(*), sum(k) FROM o WHERE k IN (SELECT clustered FROM cat.t WHERE n = 1)",
        "SELECT count(*) FROM o WHERE k NOT IN (SELECT scattered FROM cat.t WHERE scattered > 9)",
        "SELECT count(*), sum(k) FROM o WHERE NOT EXISTS (SELECT * FROM cat.t WHERE scattered = k)",
        "SELECT count(*) FROM o WHERE k = 7 OR EXISTS (SELECT 1 FROM cat.t WHERE clustered = k)");
    assertAll(
        By.SPARK,
        "SELECT count(*) FROM o WHERE k IN (SELECT id FROM cat.t)",
        "SELECT count(*) FROM o WHERE k IN (SELECT clustered FROM cat.t WHERE n = k % 3)",
        "SELECT count(*) FROM o WHERE EXISTS (SELECT * FROM cat.t WHERE clustered = k AND id > 4 *"
            + " k)");

    assertThat(rows("SELECT k FROM o WHERE k NOT IN (SELECT scattered FROM cat.t)")).isEmpty();

    sql(
        "CREATE TABLE cat.u USING lance AS SELECT k FROM o",
        "DELETE FROM cat.u WHERE k IN (SELECT clustered FROM cat.t)");
    assertThat(rows("SELECT count(*), min(k) FROM cat.u")).containsExactly("1714|30002");
  }

  @Test
  void aFragmentWhoseKeysMightNotFitInMemoryIsLeftToSpark() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id % 2 g, repeat(string(id % 2), 3000) s"
            + " FROM range(0, 100000, 1, 1)");
    assertAll(By.LANCE, "SELECT g, count(*) FROM cat.t GROUP BY g");
    assertAll(By.SPARK, "SELECT count(*) FROM cat.t GROUP BY s");
  }

  @Test
  void decodedColumnsAreAggregatedInTheJvmAndLargeNumbersBySpark() {
    createTable("");
    sql(
        "DELETE FROM cat.t WHERE id % 23 = 0",
        "ALTER TABLE cat.t ADD COLUMNS (name STRING, large BIGINT)",
        "UPDATE cat.t SET name = repeat(string(id % 977), int(id % 6)), large = if(id = 70000,"
            + " 9e18, id * 1e9) WHERE id > 30000",
        "SET spark.lance.driver_lookups=false");
    List<String> queries =
        List.of(
            "SELECT name, s, ok, count(*), count(name), sum(m * (1 - r) * (1.5 + r)), avg(i),"
                + " sum(f), sum(d * (1 - d) - i) FROM cat.t GROUP BY ALL",
            "SELECT m, dt, b, min(ts), max(i), min(m), max(ok), avg(m + i) FROM cat.t WHERE d > 3"
                + " GROUP BY ALL",
            "SELECT sum(m), count(i) FROM cat.t",
            "SELECT b, try_sum(large), try_sum(m * large) FROM cat.t GROUP BY b");
    queries.forEach(
        query -> {
          sql("SET spark.lance.aggregate_pushdown=false");
          List<String> truth = rows(query);
          sql("SET spark.lance.aggregate_pushdown=true");
          // With the second, a task hands its groups on many times.
          for (int divisor : List.of(1, 1000)) {
            sql("SET spark.lance.cost_model_divisor=" + divisor);
            try (ReadPaths paths = new ReadPaths()) {
              Dataset<Row> pushed = spark.sql(query);
              assertThat(rows(pushed)).as(query).isEqualTo(truth);
              assertThat(whoAggregated(pushed)).as(query).isEqualTo(By.LANCE);
              assertThat(paths.taken())
                  .as(query)
                  .contains(ReadPath.JVM_AGGREGATE)
                  .doesNotContain(ReadPath.AGGREGATE);
            }
          }
        });
  }

  private void assertAll(By expected, String... queries) {
    for (String query : queries) {
      sql("SET spark.lance.aggregate_pushdown=false");
      Dataset<Row> plain = spark.sql(query);
      List<String> truth = rows(plain);
      assertThat(whoAggregated(plain)).isEqualTo(By.SPARK);

      sql("SET spark.lance.aggregate_pushdown=true", "SET spark.lance.driver_lookups=true");
      for (boolean inJvm : List.of(true, false)) {
        sql("SET spark.lance.jvm_decoder=" + inJvm);
        assertThat(rows(query)).as(query).isEqualTo(truth);
      }
      sql("SET spark.lance.driver_lookups=false");
      Dataset<Row> pushed = spark.sql(query);
      assertThat(rows(pushed)).as(query).isEqualTo(truth);
      assertThat(whoAggregated(pushed)).as(query).isEqualTo(expected);
    }
  }

  private static By whoAggregated(Dataset<Row> frame) {
    SparkPlan plan = frame.queryExecution().executedPlan();
    boolean lance = count(plan, "fragmentsByLance") > 0;
    if (count(plan, "fragmentsBySpark") > 0) {
      return lance ? By.BOTH : By.FALLBACK;
    }
    return lance ? By.LANCE : By.SPARK;
  }

  private static long count(SparkPlan plan, String metric) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return count(adaptive.executedPlan(), metric);
    } else if (plan instanceof QueryStageExec stage) {
      return count(stage.plan(), metric);
    } else if (plan instanceof LanceAggregateExec) {
      return plan.longMetric(metric).value();
    }
    return Scala.list(plan.children()).stream().mapToLong(child -> count(child, metric)).sum();
  }
}
