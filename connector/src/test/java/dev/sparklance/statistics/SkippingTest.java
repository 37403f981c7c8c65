package dev.sparklance.statistics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.statistics.StatisticsTable;
import dev.sparklance.option.Options;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Skipping;
import dev.sparklance.spark.Scala;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.FileStatistics;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.StatisticsDamage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.lance.ipc.ScanOptions;

/**
 * Reads and changes touch only the fragments that can matter. The table has ten, of 100 ids and one
 * day each.
 */
class SkippingTest extends StatisticsFixture {

  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (max_rows_per_file = 100, 'v.lance.type' ="
            + " 'vector(2)') AS SELECT id, date_add(DATE'2024-01-28', int(id div 100)) day,"
            + " concat('k', id + 1000) name, IF(id BETWEEN 310 AND 320, NULL, id * 0.5D) x,"
            + " CAST(concat('c', id div 500) AS VARCHAR(4)) code, array(float(id), 1F) v FROM"
            + " range(0, 1000, 1, 1)");
  }

  @Test
  void byFilters() {
    assertReads(1, "SELECT * FROM cat.t WHERE id = 250");
    assertReads(3, "SELECT * FROM cat.t WHERE id BETWEEN 199 AND 300");
    assertReads(2, "SELECT * FROM cat.t WHERE id IN (999, 5, 2000, 7)");
    assertReads(2, "SELECT * FROM cat.t WHERE id < 5 OR x IS NULL");
    assertReads(9, "SELECT * FROM cat.t WHERE day <> DATE'2024-01-29'");
    assertReads(1, "SELECT * FROM cat.t WHERE name LIKE 'k14%'");
    assertReads(0, "SELECT * FROM cat.t WHERE x > 500");
    assertThat(plan("SELECT * FROM cat.t WHERE id > 799"))
        .contains("FragmentsRead: 2, FragmentsSkipped: 8");
  }

  @Test
  void byAnyConditionOnConstantColumns() {
    assertReads(6, "SELECT * FROM cat.t WHERE month(day) = 2");
    assertReads(5, "SELECT * FROM cat.t WHERE code = 'c1'");
    assertReads(
        1, "SELECT * FROM cat.t WHERE date_format(day, 'E') = 'Sun' AND code RLIKE '0' LIMIT 500");
    assertReads(6, "SELECT id FROM cat.t WHERE month(day) = 2 LIMIT 1000 OFFSET 590");
    assertReads(0, "SELECT count(*) FROM cat.t WHERE month(day) = 2");
    assertThat(plan("SELECT id FROM cat.t WHERE month(day) = 2")).doesNotContain("Filter (");
    // The division fails only in a fragment that the other condition rules out.
    assertReads(2, "SELECT id FROM cat.t WHERE id >= 100 AND 10 / (day(day) - 28) > 4");
    sql(
        "INSERT INTO cat.t SELECT /*+ COALESCE(1) */ id, date_add(DATE'2024-01-31', int(id % 2)),"
            + " '', 0, '', NULL FROM range(2000, 2010)");
    assertReads(7, "SELECT * FROM cat.t WHERE month(day) = 2");
  }

  @Test
  void byTheKeysOfAJoin() {
    for (int keys : new int[] {30, 30_000}) {
      spark
          .range(keys)
          .selectExpr("IF(id < 10, id * 10 + 450, id + 5000) k", "id % 1000 kind")
          .write()
          .mode("overwrite")
          .parquet(path("keys"));
      assertReads(
          2,
          "SELECT /*+ BROADCAST(s) */ t.* FROM cat.t JOIN parquet.`%s` s ON id = k WHERE kind < 900"
              .formatted(path("keys")));
    }
  }

  @Test
  void extremesAndCountsReadOnlyWhatCanMatter() {
    assertReads(0, "SELECT min(id), max(name), count(x), count(*), max(x), min(code) FROM cat.t");
    assertReads(0, "SELECT day, code, count(*), max(id) FROM cat.t WHERE id >= 200 GROUP BY 1, 2");
    assertReads(0, "SELECT count(*), min(id) FROM cat.t WHERE id > 5000");
    assertReads(2, "SELECT count(*), count(x), min(day) FROM cat.t WHERE id BETWEEN 150 AND 850");
    sql("DELETE FROM cat.t WHERE id IN (0, 315, 999)");
    assertReads(2, "SELECT min(id), max(name), count(id) FROM cat.t");
    assertReads(1, "SELECT count(x), min(day), count(*) FROM cat.t");
    assertThat(rows("SELECT min(id), max(name), count(x) FROM cat.t"))
        .containsExactly("1|k1998|987");
  }

  @Test
  void byASubqueryThatStatisticsAnswer() {
    assertReads(1, "SELECT * FROM cat.t WHERE day = (SELECT max(day) FROM cat.t)");
    assertReads(
        3,
        "SELECT * FROM cat.t WHERE id > (SELECT max(id) - min(id) FROM cat.t WHERE id >= 100) -"
            + " 150");
    assertReads(0, "SELECT * FROM cat.t WHERE day = (SELECT max(day) FROM cat.t WHERE id < 0)");
  }

  @Test
  void topNReadsTheFragmentsAtThatEnd() {
    assertReads(1, "SELECT id FROM cat.t ORDER BY id DESC LIMIT 100");
    assertReads(2, "SELECT id FROM cat.t ORDER BY day, id DESC LIMIT 101");
    assertReads(2, "SELECT id FROM cat.t WHERE id > 250 ORDER BY id LIMIT 5");
    sql("DELETE FROM cat.t WHERE id > 904", "UPDATE cat.t SET name = NULL WHERE id = 500");
    assertReads(2, "SELECT id FROM cat.t ORDER BY name DESC NULLS LAST LIMIT 10");
    assertReads(2, "SELECT id FROM cat.t ORDER BY name NULLS FIRST LIMIT 10");
  }

  @Test
  void changesAndSearchesSkipToo() throws IOException {
    // Any read of the first fragment would fail.
    Files.delete(
        Path.of(pathOf("t"), "data", snapshot(pathOf("t")).fragments().get(0).files().get(0)));
    sql(
        "UPDATE cat.t SET x = -1 WHERE month(day) = 2 AND id % 100 = 0",
        "DELETE FROM cat.t WHERE id > 990");
    assertThat(rows("SELECT count(*) FROM cat.t WHERE x < 0")).containsExactly("6");
    for (String filter : List.of("id >= 400", "month(day) = 2")) {
      assertThat(
              rows(
                  "SELECT id FROM vector_search('cat.t', array(0F, 0F), 2, filter => '%s')"
                      .formatted(filter)))
          .containsExactly("400", "401");
    }
  }

  @Test
  void theOptimizerGetsWhatIsLeft() {
    var statistics =
        spark
            .sql("SELECT id, day FROM cat.t WHERE id >= 800")
            .queryExecution()
            .optimizedPlan()
            .collectLeaves()
            .head()
            .stats();
    assertThat(statistics.rowCount().get().intValue()).isEqualTo(200);
    assertThat(
            Scala.list(statistics.attributeStats().values().toSeq()).stream()
                .map(column -> column.min().get() + ":" + column.distinctCount().get()))
        .containsExactlyInAnyOrder("800:200", "19758:2");
  }

  @Test
  void aBranchAndACloneUseTheirSources() {
    sql(
        "CALL cat.system.create_branch('t', 'b')",
        "INSERT INTO cat.t.branch_b (id) VALUES (5000)",
        "CALL cat.system.clone('t', target => 'u')");
    assertReads(1, "SELECT * FROM cat.t.branch_b WHERE id = 5");
    assertReads(1, "SELECT * FROM cat.u WHERE id = 5");
  }

  @Test
  void aRewrittenColumnHasNewBounds() {
    sql("SET spark.lance.update_mode=columns", "UPDATE cat.t SET x = 9999 WHERE id = 5");
    assertReads(1, "SELECT id FROM cat.t WHERE x > 9000");
    assertReads(0, "SELECT id FROM cat.t VERSION AS OF 1 WHERE x > 9000");
  }

  @Test
  void unreadableStatisticsStopNeitherReadsNorWrites() {
    StatisticsDamage.UNREADABLE.doTo(pathOf("t"));
    sql("INSERT INTO cat.t (id) VALUES (5000)", "CALL cat.system.cleanup('t', retain_last => 1)");
    assertReads(11, "SELECT * FROM cat.t WHERE id = 5000");
  }

  @Test
  void theTableOfStatisticsStaysSmallAndForgetsDeletedFiles() throws IOException {
    TableRef table = snapshot(pathOf("t")).table();
    for (int i = 0; i < 200; i++) {
      StatisticsStore.add(
          table, List.of(new StatisticsTable.Entry(i + ".lance", FileStatistics.of(1, List.of()))));
    }
    String folder = pathOf("t") + "/_spark_stats";
    assertThat(files(folder)).hasSizeLessThan(200);
    assertThat(OtherClient.column(folder, "file", new ScanOptions.Builder())).hasSize(210);
    sql("DELETE FROM cat.t WHERE id >= 900", "CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(OtherClient.column(folder, "file", new ScanOptions.Builder())).hasSize(9);
    for (String file : files(folder)) {
      assertThat(Files.readString(Path.of(folder, file), ISO_8859_1)).doesNotContain("k1999");
    }
    assertReads(1, "SELECT * FROM cat.t WHERE id = 5");
    sql("DROP TABLE cat.t PURGE");
    assertThat(Path.of(pathOf("t"))).doesNotExist();
  }

  @Test
  void aMergeSkipsByItsOwnConditionAndByAConstantSource() {
    sql(
        "CREATE TABLE cat.m USING lance TBLPROPERTIES (max_rows_per_file = 10) AS SELECT id, 0 v"
            + " FROM range(0, 40, 1, 1)");
    for (String source :
        List.of(
            "(SELECT 15L id, 1 v) s ON t.id = s.id",
            "(SELECT 15L id, 2 v) s ON t.id >= 10 AND t.id < 12")) {
      String merge =
          "MERGE INTO cat.m t USING "
              + source
              + " WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT *";
      assertThat(rows("EXPLAIN " + merge).toString()).contains("FragmentsRead: 1,");
      sql(merge);
    }
    assertThat(rows("SELECT id, v FROM cat.m WHERE v > 0")).containsExactly("10|2", "11|2", "15|1");
  }

  @Test
  void shortStringsNeedNoSampling() {
    sql(
        "CREATE TABLE cat.m USING lance AS SELECT repeat('é', int(id)) short, repeat('x', IF(id ="
            + " 3, 300, 1)) long FROM range(0, 9, 1, 2)");
    ReadSpec read =
        ReadSpec.of(snapshot(pathOf("m")), spark.table("cat.m").schema(), Options.of(Map.of()));
    assertThat(new Skipping(read).resolved().shortValues())
        .isEqualTo(Map.of(List.of("short"), 16L));
  }
}
