package dev.sparklance.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The options changes and skip_deletes, and times as bounds. */
class ChangeFeedTest extends StreamTest {
  private static final String SHOWN = "concat_ws(' ', _commit_version, _change_type, id, v)";

  @BeforeEach
  void createTable() {
    sql("CREATE TABLE cat.t AS SELECT int(id) id, 'a' v FROM range(0, 4, 1, 2)");
  }

  private void changeRows() {
    sql(
        "MERGE INTO cat.t t USING (SELECT * FROM VALUES (0, 'b'), (1, NULL), (9, 'n') v(id, v)) s"
            + " ON t.id = s.id WHEN MATCHED AND s.v IS NULL THEN DELETE WHEN MATCHED THEN UPDATE"
            + " SET * WHEN NOT MATCHED THEN INSERT *",
        "CALL cat.system.compact('t')",
        "SET spark.lance.update_mode = columns",
        "UPDATE cat.t SET v = 'c' WHERE id = 2");
  }

  private String timeOf(int version) {
    return rows("SELECT string(timestamp) FROM cat.t.history WHERE version = " + version).get(0);
  }

  @Test
  void aBatchPairsUpdatesByKey() {
    changeRows();
    List<String> paired =
        List.of(
            "2 delete 1 a",
            "2 insert 9 n",
            "2 update_postimage 0 b",
            "2 update_preimage 0 a",
            "4 update_postimage 2 c",
            "4 update_preimage 2 a");
    DataFrameReader reader =
        spark
            .read()
            .format("lance")
            .option("changes", true)
            .option("startingVersion", 2)
            .option("key", "ID");

    assertThat(rows(reader.load(pathOf("t")).selectExpr(SHOWN))).isEqualTo(paired);
    assertThat(rows(reader.option("ending_version", 3).table("cat.t").selectExpr(SHOWN)))
        .isEqualTo(paired.subList(0, 4));
    assertThat(rows("SELECT %s FROM lance_changes('cat.t', 2, key => 'id')".formatted(SHOWN)))
        .isEqualTo(paired);
    assertThat(rows("SELECT _change_type FROM cat.t WITH (changes = true, starting_version = 4)"))
        .containsExactly("delete", "insert");
  }

  @Test
  void aStreamGivesEachChangeOnceAcrossRestartsAndCrashes() throws Exception {
    Callable<Dataset<Row>> changes =
        () -> stream("t", "changes", "true", "key", "id", "max_versions_per_trigger", "1");
    copy(changes.call(), "log");
    changeRows();
    copy(changes.call(), "log");
    forgetBatch(2);
    sql("DELETE FROM cat.t WHERE id = 9");
    copy(changes.call(), "log");

    assertThat(rows("TABLE cat.log"))
        .hasSize(11)
        .isEqualTo(rows("SELECT * FROM lance_changes('cat.t', 1, key => 'id')"));
  }

  @Test
  void aLimitNeverPartsAVersionsDeletesFromItsInserts() throws Exception {
    changeRows();

    assertThat(
            batches(
                spark
                    .readStream()
                    .format("lance")
                    .option("changes", true)
                    .option("starting_version", 2)
                    .option("max_rows_per_trigger", 1)
                    .load(pathOf("t"))
                    .selectExpr(SHOWN)))
        .containsExactly(
            List.of("2 delete 0 a", "2 delete 1 a", "2 insert 0 b", "2 insert 9 n"),
            List.of("4 delete 2 a", "4 insert 2 c"));
  }

  @Test
  void aPlainStreamPassesOverDeletesAndLosesNoInsert() throws Exception {
    changeRows();

    assertThat(batches(stream("t", "skip_deletes", "true", "starting_version", "2")))
        .containsExactly(List.of("0|b", "2|c", "9|n"));
  }

  @Test
  void timesBoundChangesStreamsAndRestores() throws Exception {
    insert("t", 5, 6, 7);
    String third = timeOf(3);

    assertThat(
            rows(
                "SELECT id, string(_commit_timestamp) FROM lance_changes('cat.t', TIMESTAMP'%s', '%s')"
                    .formatted(third, third)))
        .containsExactly("6|" + third);
    assertThat(
            rows(
                spark
                    .read()
                    .option("changes", true)
                    .option("starting_timestamp", timeOf(2))
                    .option("endingTimestamp", third)
                    .table("cat.t")
                    .select("id")))
        .containsExactly("5", "6");
    assertThat(batches(stream("t", "startingTimestamp", third).select("id")))
        .containsExactly(List.of("6", "7"));
    sql("CALL cat.system.restore('t', timestamp => TIMESTAMP'%s')".formatted(third));
    assertThat(rows("SELECT max(id) FROM cat.t")).containsExactly("6");
  }

  @Test
  void badBoundsAndKeysAreExplained() {
    String read = "SELECT * FROM cat.t WITH (changes = true%s)";
    assertFails(read.formatted("")).contains("needs a start");
    assertFails(read.formatted(", starting_version = 1, key = 'nope'"))
        .contains("the key 'nope' is no column");
    assertFails(read.formatted(", starting_timestamp = 'monday'"))
        .contains("starting_timestamp cannot be 'monday'");
    assertFails(read.formatted(", starting_timestamp = '2999-01-01'")).contains("in the future");
    assertFails(read.formatted(", starting_version = 1, version = 1")).contains("version");
    assertFails("SELECT * FROM cat.t WITH (key = 'id')").contains("key", "changes");
    assertFails("CALL cat.system.restore('t')").contains("a version or a timestamp");
  }

  @Test
  void manyUpdatesPairUpThroughAShuffleAndRepeatedKeysOneToOne() {
    sql(
        "INSERT OVERWRITE cat.t SELECT id % 110000, 'a' FROM range(0, 120000, 1, 2)",
        "INSERT OVERWRITE cat.t SELECT id, 'b' FROM range(5000, 125000, 1, 3)");

    assertThat(
            rows(
                "SELECT _change_type, count(*), min(id), max(id) FROM lance_changes('cat.t', 3, key"
                    + " => 'id') GROUP BY 1"))
        .containsExactly(
            "delete|15000|0|9999",
            "insert|15000|110000|124999",
            "update_postimage|105000|5000|109999",
            "update_preimage|105000|5000|109999");
  }
}
