package dev.sparklance.rowlevel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.table.DataFragment;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.ipc.ScanOptions;

/** An UPDATE or MERGE of a small column leaves the wide ones beside it where they are. */
class ColumnRewriteTest extends LanceTest {
  private static final String INTACT =
      "SELECT count(*), count_if(v[0] = id AND v[255] = id) FROM cat.t";

  @BeforeEach
  void twoFragmentsOfVectors() {
    create("");
  }

  @Test
  void manyUpdatesRewriteOnlyTheirColumn() {
    sql("DELETE FROM cat.t WHERE id IN (2, 3, 2999)");
    long bytes = bytes();
    assertThat(metricsOf("UPDATE cat.t SET label = concat(label, '!') WHERE id % 2 = 0"))
        .containsEntry("rowsUpdated", 2999L)
        .containsEntry("rowsInserted", 0L)
        .containsEntry("rowsDeleted", 0L);
    assertThat(version("t")).isEqualTo(3);
    assertThat(bytes() - bytes).isBetween(1L, bytes / 50);
    assertThat(
            rows(
                "SELECT count_if(label = concat(id, IF(id % 2 = 0, '!', ''))), max(_fragid) FROM"
                    + " cat.t"))
        .containsExactly("5997|1");
    assertThat(rows(INTACT)).containsExactly("5997|5997");
    assertThat(OtherClient.column(pathOf("t"), "label", new ScanOptions.Builder().limit(4)))
        .containsExactly("0!", "1", "4!", "5");
    assertThat(
            rows(
                "SELECT _change_type, count(*), count_if(label LIKE '%!') FROM"
                    + " lance_changes('cat.t', 3) GROUP BY 1"))
        .containsExactly("delete|2999|0", "insert|2999|2999");
  }

  @Test
  void eachFragmentGoesItsCheaperWay() {
    sql("UPDATE cat.t SET n = 1 WHERE id < 2000 OR id IN (4000, 5000)");
    assertThat(rows("SELECT _fragid, count(*), sum(n) FROM cat.t GROUP BY 1"))
        .containsExactly("0|3000|2000", "1|2998|0", "2|2|2");
    assertThat(rows(INTACT)).containsExactly("6000|6000");
  }

  @Test
  void aWideColumnIsNotRewrittenForSomeOfItsRows() {
    sql("UPDATE cat.t SET v = reverse(v) WHERE id % 4 = 0");
    assertThat(rows("SELECT count(*) FROM cat.t WHERE _fragid > 1")).containsExactly("1500");
  }

  @Test
  void oneFragmentIsRewrittenOnceThoughItsScanWouldBeCut() {
    sql(
        "CREATE TABLE cat.u USING lance AS SELECT id, 0 n, string(id) s FROM range(0, 200000, 1,"
            + " 1)",
        "UPDATE cat.u SET n = id % 7");
    assertThat(rows("SELECT count_if(n = id % 7 AND s = id), max(_fragid) FROM cat.u"))
        .containsExactly("200000|0");
  }

  @Test
  void aMergeRewritesDeletesAndInsertsInOneVersion() {
    sql(
        "SET spark.sql.adaptive.enabled=false",
        """
        MERGE INTO cat.t t USING (SELECT id FROM range(1000, 6010)) s ON t.id = s.id
        WHEN MATCHED AND s.id % 100 = 0 THEN DELETE
        WHEN MATCHED THEN UPDATE SET n = s.id
        WHEN NOT MATCHED THEN INSERT (id, label, n, v) VALUES (s.id, 'new', s.id, array_repeat(float(s.id), 256))\
        """);
    assertThat(
            rows(
                "SELECT version, rows_inserted, rows_updated, rows_deleted FROM cat.t.history WHERE"
                    + " version > 1"))
        .containsExactly("2|10|4950|50");
    assertThat(rows("SELECT count_if(n = IF(id < 1000, 0, id)), count_if(_fragid > 1) FROM cat.t"))
        .containsExactly("5960|10");
    assertThat(rows(INTACT)).containsExactly("5960|5960");
  }

  @Test
  void blobsAreNotCopied() throws IOException {
    sql(
        "CREATE TABLE cat.b USING lance TBLPROPERTIES ('image.lance.type' = 'blob') AS SELECT id, 0"
            + " n, binary(repeat(string(id % 10), 100000)) image FROM range(0, 50, 1, 1)");
    List<String> packs =
        files(pathOf("b")).stream().filter(file -> file.endsWith(".blob")).toList();
    sql("UPDATE cat.b SET n = 1 WHERE id % 2 = 0");
    assertThat(files(pathOf("b")).stream().filter(file -> file.endsWith(".blob")))
        .isNotEmpty()
        .isEqualTo(packs);
    assertThat(
            rows(
                "SELECT sum(n), count_if(string(image) = repeat(string(id % 10), 100000)) FROM"
                    + " cat.b"))
        .containsExactly("25|50");
  }

  @Test
  void otherClientsSeeWhichRowsWereUpdated() {
    create(", enable_stable_row_ids = true");
    long version = version("t") + 1;
    sql("UPDATE cat.t SET n = 1 WHERE id < 2000");
    assertThat(
            OtherClient.column(
                pathOf("t"),
                "id",
                new ScanOptions.Builder().filter("_row_last_updated_at_version = " + version)))
        .contains("0", "1999")
        .doesNotContain("3000");
  }

  @Test
  void indexesKeepAnsweringRight() {
    sql(
        "CREATE INDEX near ON cat.t USING ivf_flat (v)",
        "CREATE INDEX by_n ON cat.t USING bitmap (n)",
        "CREATE INDEX words ON cat.t USING fts (label)",
        "UPDATE cat.t SET n = 1 WHERE id < 2000");
    assertThat(rows("SELECT n, count(*), max(_fragid) FROM cat.t WHERE n IN (0, 1) GROUP BY n"))
        .containsExactly("0|4000|1", "1|2000|0");
    assertThat(IndexEntry.named(snapshot(pathOf("t")), "near").orElseThrow().uncovered()).isEmpty();
    sql("UPDATE cat.t SET label = 'other' WHERE id < 2000");
    assertThat(rows("SELECT id FROM text_search('cat.t', '17 4017', 5)")).containsExactly("4017");
  }

  @Test
  void oldValuesThatSparkCannotHoldAreLeftAlone() {
    sql(
        "SET spark.lance.nanos=string",
        "CREATE TABLE cat.u (id INT, at STRING) USING lance TBLPROPERTIES ('at.lance.type' ="
            + " 'timestamp(ns)')",
        "INSERT INTO cat.u SELECT id, '2020-01-01 00:00:00.123456789' FROM range(0, 2, 1, 1)",
        "SET spark.lance.nanos=error",
        "SET spark.lance.update_mode=columns",
        "UPDATE cat.u SET at = NULL WHERE id = 0",
        "SET spark.lance.nanos=string");
    assertThat(rows("SELECT id, right(at, 9) FROM cat.u")).containsExactly("0|NULL", "1|123456789");
  }

  @Test
  void aFailureLeavesNoFile() throws IOException {
    List<String> before = files(pathOf("t"));
    assertFails("UPDATE cat.t SET n = IF(id = 5999, raise_error('late'), 1)").contains("late");
    assertThat(files(pathOf("t"))).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "UPDATE cat.t SET n = 2 WHERE id % 2 = 1; 6000|9000|0",
        "UPDATE cat.t SET label = 'x' WHERE id % 2 = 1; 6000|3000|3000",
        "UPDATE cat.t SET n = 2 WHERE id = 7; 6000|3002|0",
        "DELETE FROM cat.t WHERE id % 2 = 1 AND id < 100; 5950|3000|0"
      })
  void followsAChangeOfOtherRowsInTheSameFragments(String rival, String expected) {
    Meanwhile.register(spark, () -> newSession().sql(rival));
    sql("UPDATE cat.t SET n = meanwhile(1) WHERE id % 2 = 0");
    assertThat(rows("SELECT count(*), sum(n), count_if(label = 'x') FROM cat.t"))
        .containsExactly(expected);
    assertThat(rows("SELECT count(*) FROM cat.t WHERE id % 2 = 0 AND n = 1 AND _fragid < 2"))
        .containsExactly("3000");
    assertThat(version("t")).isEqualTo(3);
  }

  @Test
  void aMovedRowFollowsARewriteOfOtherRows() {
    Meanwhile.register(spark, () -> newSession().sql("UPDATE cat.t SET n = 2 WHERE id % 2 = 1"));
    sql("UPDATE cat.t SET label = string(meanwhile(-1)) WHERE id = 8");
    assertThat(rows("SELECT count(*), sum(n), count_if(label = '-1') FROM cat.t"))
        .containsExactly("6000|6000|1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "UPDATE cat.t SET n = n + meanwhile(1) WHERE id <= 1500; UPDATE cat.t SET n = 5 WHERE id >="
            + " 1500",
        "UPDATE cat.t SET label = string(meanwhile(1)) WHERE id = 8; UPDATE cat.t SET n = 5",
        "UPDATE cat.t SET label = string(meanwhile(1)) WHERE n = 5 OR id = 0; UPDATE cat.t SET n ="
            + " 5 WHERE id > 0",
        "UPDATE cat.t SET n = meanwhile(1); CALL cat.system.compact('t', max_rows_per_file =>"
            + " 9000)",
        "UPDATE cat.t SET label = string(meanwhile(1)); CREATE INDEX words ON cat.t USING fts"
            + " (label)"
      })
  void conflictsWithAChangeOfWhatItRead(String statement, String rival) {
    Meanwhile.register(spark, () -> newSession().sql(rival));
    assertFails(statement).contains("ConflictException");
    assertThat(rows("SELECT count_if(label = id AND n IN (0, 5)) FROM cat.t"))
        .containsExactly("6000");
  }

  private void create(String properties) {
    sql(
        "DROP TABLE IF EXISTS cat.t",
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(256)'%s) AS"
                .formatted(properties)
            + " SELECT id, string(id) label, 0 n, array_repeat(float(id), 256) v FROM range(0,"
            + " 6000, 1, 2)");
  }

  private long bytes() {
    return snapshot(pathOf("t")).fragments().stream().mapToLong(DataFragment::bytes).sum();
  }
}
