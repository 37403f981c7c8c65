package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which queries run without a Spark job, and that they give the rows that a job would. */
class DriverLookupTest extends LanceTest {
  @BeforeEach
  void aTableWithDeletions() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, id % 10 digit, named_struct('a', id, 'b',"
            + " string(id)) s FROM range(0, 5000, 1, 2)",
        "DELETE FROM cat.t WHERE id = 8");
  }

  @Test
  void aFewRowsByKeyNeedNoJob() {
    assertRuns(false, "SELECT * FROM cat.t WHERE id = 4999", "4999|9|{4999,4999}");
    assertRuns(
        false, "SELECT s.a + 1, _fragid FROM cat.t WHERE id IN (7, 8, 2500)", "2501|1", "8|0");
    assertRuns(false, "SELECT id FROM cat.t WHERE id IN (12, 21) AND reverse(s.b) = '12'", "21");
    assertRuns(false, "SELECT id FROM cat.t WHERE digit = 8 LIMIT 2", "18", "28");
    assertRuns(false, "SELECT id FROM cat.t WHERE id = -1");
  }

  @Test
  void aCountAndTheExtremesOfAnIndexNeedNoJob() {
    sql("CREATE INDEX by_id ON cat.t USING btree (id)");
    assertRuns(false, "SELECT count(*) FROM cat.t", "4999");
    assertRuns(false, "SELECT max(id) - min(id), min(id) FROM cat.t", "4999|0");
    assertRuns(true, "SELECT count(*) FROM cat.t WHERE digit = 8", "499");
  }

  @Test
  void otherQueriesRunAsJobs() {
    assertThat(rows("SELECT id FROM cat.t WHERE digit = 8")).hasSize(499);
    assertRuns(true, "SELECT id FROM cat.t WHERE digit = 8 AND reverse(s.b) = '81'", "18");
    assertRuns(true, "SELECT id, spark_partition_id() FROM cat.t WHERE id = 7", "7|0");
    assertThat(spark.sql("SELECT id FROM cat.t WHERE id = 7").rdd().count()).isEqualTo(1);
    sql("SET spark.lance.driver_lookups=false");
    assertRuns(true, "SELECT id FROM cat.t WHERE id = 7", "7");
  }

  @Test
  void aLargeTableNeedsStatisticsOrAnIndex() {
    writer("SELECT id FROM range(0, 4000, 1, 1)")
        .option("max_rows_per_file", 100)
        .save(pathOf("u"));
    assertRuns(false, "SELECT id FROM cat.u WHERE id = 7", "7");
    sql("SET spark.lance.use_statistics=false");
    assertRuns(true, "SELECT id FROM cat.u WHERE id = 7", "7");
    sql("CREATE INDEX by_id ON cat.u USING btree (id)", "INSERT INTO cat.u VALUES (7)");
    assertRuns(false, "SELECT id FROM cat.u WHERE id = 7", "7", "7");
  }

  @Test
  void largeValuesAreLeftToExecutors() {
    sql("CREATE TABLE cat.u USING lance AS SELECT 1 k, repeat('x', 1000000) s FROM range(10)");
    assertThat(
            runsAJob(
                () ->
                    assertThat(spark.sql("SELECT s FROM cat.u WHERE k = 1").collectAsList())
                        .hasSize(10)))
        .isTrue();
  }

  private void assertRuns(boolean asJob, String query, String... expected) {
    assertThat(runsAJob(() -> assertThat(rows(query)).containsExactly(expected)))
        .as(query)
        .isEqualTo(asJob);
  }

  private boolean runsAJob(Runnable query) {
    int before = spark.sparkContext().dagScheduler().numTotalJobs();
    query.run();
    return spark.sparkContext().dagScheduler().numTotalJobs() > before;
  }

  @Test
  void anAggregateOfASmallPartNeedsNoJob() {
    sql(
        "CREATE TABLE cat.u USING lance PARTITIONED BY (day) AS SELECT id, id DIV 70000 day,"
            + " nullif(id % 3, 0) g FROM range(0, 2100000, 1, 2)");
    String groups = "SELECT g, count(*) n, sum(id) FROM cat.u WHERE day = 1 GROUP BY g";
    assertRuns(false, groups, "1|23334|2450058333", "2|23333|2449941667", "NULL|23333|2449965000");
    assertRuns(false, groups + " HAVING n > 23333", "1|23334|2450058333");
    assertRuns(false, groups + " ORDER BY g DESC LIMIT 1", "2|23333|2449941667");
    assertThat(ordered(groups + " ORDER BY n DESC, g").stream().map(row -> row.split("\\|", -1)[0]))
        .containsExactly("1", "NULL", "2");
    assertRuns(
        false, "SELECT avg(id), count(g) FROM cat.u WHERE id BETWEEN 69998 AND 70001", "69999.5|3");
    assertRuns(false, "SELECT sum(id), count(g) FROM cat.u WHERE id = 7 AND g = 2", "NULL|0");
    assertRuns(true, "SELECT sum(g) FROM cat.u", "2100000");
    assertRuns(true, "SELECT sum(id) FROM cat.u WHERE day < 4 GROUP BY id HAVING count(*) > 1");
  }
}
