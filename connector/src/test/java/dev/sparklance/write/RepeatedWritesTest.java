package dev.sparklance.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import dev.sparklance.testing.Racers;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** With txnAppId and txnVersion, a write takes effect once. */
class RepeatedWritesTest extends LanceTest {
  private DataFrameWriter<Row> numbered(String query, long number) {
    return writer(query).option("txnAppId", "daily load").option("txnVersion", number);
  }

  private void append(String query, long number) {
    numbered(query, number).mode("append").save(pathOf("t"));
  }

  @Test
  void aRepeatedAppendDoesNotEvenRunAlsoAfterACleanup() {
    append("SELECT 1L id", 5);
    append("SELECT 2L id", 6);
    sql("INSERT INTO cat.t VALUES (3)", "CALL cat.system.cleanup('t', retain_last => 1)");

    append("SELECT bigint(raise_error('ran')) id FROM range(1)", 6);
    append("SELECT 1L id", 5);
    numbered("SELECT 2L id", 6).mode("append").saveAsTable("cat.t");
    assertThat(version("t")).isEqualTo(3);

    numbered("SELECT 4L id", 6).option("txnAppId", "another").mode("append").save(pathOf("t"));
    assertThat(rows("TABLE cat.t")).containsExactly("1", "2", "3", "4");
  }

  @Test
  void aRepeatedOverwriteKeepsWhatCameAfterIt() {
    Runnable byPath = () -> numbered("SELECT 1L id", 1).mode("overwrite").save(pathOf("t"));
    Runnable byName = () -> numbered("SELECT 2L id", 2).mode("overwrite").saveAsTable("cat.t");
    Runnable part =
        () ->
            numbered("SELECT 7L id", 3)
                .option("replaceWhere", "id > 5")
                .mode("overwrite")
                .save(pathOf("t"));
    List.of(byPath, byName, part).forEach(Runnable::run);
    sql("INSERT INTO cat.t VALUES (8)");

    List.of(byPath, byName, part).forEach(Runnable::run);

    assertThat(rows("TABLE cat.t")).containsExactly("2", "7", "8");
    assertThat(version("t")).isEqualTo(4);
  }

  @Test
  void aRepeatedMergeDoesNothingEvenIfTheFirstChangedNoRow() {
    String merge =
        "MERGE INTO cat.t t USING (SELECT %d id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n ="
            + " n + 1";
    sql(
        "CREATE TABLE cat.t AS SELECT 1 id, 0 n",
        "SET spark.lance.txnAppId = job",
        "SET spark.lance.txnVersion = 1");
    sql(
        merge.formatted(1),
        merge.formatted(1),
        "SET spark.lance.txnVersion = 2",
        merge.formatted(2));
    newSession().sql("INSERT INTO cat.t VALUES (2, 0)");

    sql(merge.formatted(2));

    assertThat(rows("TABLE cat.t")).containsExactly("1|1", "2|0");
    assertThat(version("t")).isEqualTo(4);
  }

  @Test
  void ofTwoCopiesThatRaceOneLandsAndNeitherFails() throws Exception {
    assertThat(Racers.race(2, racer -> append("SELECT 1L id", 1))).isEmpty();
    Meanwhile.register(spark, () -> append("SELECT 2L id", 2));

    append("SELECT meanwhile(2) id", 2);

    assertThat(rows("TABLE cat.t")).containsExactly("1", "2");
    assertThat(version("t")).isEqualTo(2);
    assertThat(files(pathOf("t") + "/data")).hasSize(2);
  }

  @Test
  void aRestoreForgetsTheWritesThatItUndoes() {
    append("SELECT 1L id", 1);
    append("SELECT 2L id", 2);
    sql("CALL cat.system.restore('t', 1)");

    append("SELECT 3L id", 2);

    assertThat(rows("TABLE cat.t")).containsExactly("1", "3");
  }

  @Test
  void halfAnIdIsRefused() {
    assertFails(() -> writer("SELECT 1 id").option("txnAppId", "job").save(pathOf("t")))
        .contains("txnAppId is given without txnVersion");
    assertFails(() -> numbered("SELECT 1 id", 1).option("txnVersion", "monday").save(pathOf("t")))
        .contains("txnVersion", "monday");
  }
}
