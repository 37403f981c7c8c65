package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.Racers;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which version a query reads. */
class VersionsTest extends LanceTest {
  @BeforeEach
  void twoVersions() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1 id", "INSERT INTO cat.t VALUES (2)");
  }

  @Test
  void earlierDataFramesAndViewsSeeAnAppend() {
    Dataset<Row> byPath = load(pathOf("t"));
    Dataset<Row> byName = spark.table("cat.t");
    byPath.createOrReplaceTempView("v");
    assertThat(byPath.count()).isEqualTo(2);
    newSession().sql("INSERT INTO cat.t VALUES (3)");
    assertThat(rows(byPath)).containsExactly("1", "2", "3");
    assertThat(byName.count()).isEqualTo(3);
    assertThat(rows("SELECT max(id) FROM v")).containsExactly("3");
  }

  @Test
  void allScansOfAQueryReadOneVersion() throws InterruptedException {
    load(pathOf("t")).createOrReplaceTempView("v");
    AtomicBoolean reading = new AtomicBoolean(true);
    List<Throwable> failures =
        Racers.race(
            2,
            racer -> {
              if (racer == 0) {
                while (reading.get()) {
                  OtherClient.change(pathOf("t"), dataset -> dataset.delete("id = 99"));
                }
                return;
              }
              try {
                for (int i = 0; i < 10; i++) {
                  String plan =
                      plan(
                          "SELECT id FROM v UNION ALL SELECT id FROM cat.t UNION ALL SELECT id FROM"
                              + " v WHERE id > 1");
                  assertThat(
                          Pattern.compile("Lance version \\d+")
                              .matcher(plan)
                              .results()
                              .map(MatchResult::group)
                              .distinct())
                      .hasSize(1);
                }
              } finally {
                reading.set(false);
              }
            });
    assertThat(failures).isEmpty();
    assertThat(version("t")).isGreaterThan(2);
  }

  @Test
  void twoVersionsAreTwoRelations() {
    Dataset<Row> first = spark.read().format("lance").option("version", 1).load(pathOf("t"));
    assertThat(
            rows("SELECT * FROM cat.t VERSION AS OF 2 EXCEPT SELECT * FROM cat.t VERSION AS OF 1"))
        .containsExactly("2");
    assertThat(first.cache().count()).isEqualTo(1);
    assertThat(spark.sql("SELECT * FROM cat.t VERSION AS OF 1").cache().count()).isEqualTo(1);
    assertThat(rows(load(pathOf("t")))).containsExactly("1", "2");
    assertThat(rows("SELECT * FROM cat.t VERSION AS OF 2")).containsExactly("1", "2");
    assertThat(rows(spark.read().option("version", 1).table("cat.t"))).containsExactly("1");
  }

  @Test
  void travelsToTheTimeThatTheHistoryShows() {
    String time = rows("SELECT string(timestamp) FROM cat.t.history WHERE version = 1").get(0);
    assertThat(rows("SELECT * FROM cat.t TIMESTAMP AS OF '" + time + "'")).containsExactly("1");
    assertThat(rows(spark.read().format("lance").option("timestampAsOf", time).load(pathOf("t"))))
        .containsExactly("1");
    assertFails("SELECT * FROM cat.t TIMESTAMP AS OF '2001-01-01'")
        .contains("cat.default.t", "no version as old as 2001");
  }

  @Test
  void unknownAndRemovedVersionsAreRefused() {
    assertFails("SELECT * FROM cat.t VERSION AS OF 9").contains("no version 9", "latest is 2");
    assertFails("SELECT * FROM cat.t VERSION AS OF 'nope'").contains("no version or tag 'nope'");
    assertFails(() -> writer("SELECT 3 id").option("version", 1).mode("append").save(pathOf("t")))
        .contains("read-only");
    OtherClient.cleanUp(pathOf("t"));
    assertFails("SELECT * FROM cat.t VERSION AS OF 1").contains("cleaned up");
  }

  @Test
  void nothingCachedOutlivesADropOrAReplace() {
    for (int round = 0; round < 2; round++) {
      sql(
          "DROP TABLE cat.t",
          "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = true) AS SELECT %d id"
              .formatted(round));
      assertThat(rows("SELECT _rowid, id FROM cat.t")).containsExactly("0|" + round);
    }
    sql("REPLACE TABLE cat.t USING lance AS SELECT 7 id");
    assertThat(rows("SELECT _rowid, id FROM cat.t")).containsExactly("1|7");
  }

  @Test
  void aDataFrameWhoseColumnChangedTypeSaysSo() {
    Dataset<Row> old = load(pathOf("t"));
    sql("REPLACE TABLE cat.t USING lance AS SELECT 'x' id");
    assertFails(old::collect).contains("column 'id' was INT", "Load the table again");
  }

  @Test
  void aCachedPathSeesWhatWasWrittenToIt() {
    assertThat(load(pathOf("t")).cache().count()).isEqualTo(2);
    writer("SELECT 3 id").option("commit_label", "any").mode("append").save(pathOf("t") + "/");
    assertThat(load(pathOf("t")).count()).isEqualTo(3);
  }
}
