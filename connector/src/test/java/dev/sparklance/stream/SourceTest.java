package dev.sparklance.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.RowDelta;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.RowLineage;
import dev.sparklance.testing.OtherClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;

class SourceTest extends StreamTest {
  @BeforeEach
  void createTable() {
    sql("CREATE TABLE cat.s (id INT)");
    insert("s", 1, 2, 3);
  }

  @Test
  void startsFromASnapshotAndGoesOnWithNewRows() throws Exception {
    sql("DELETE FROM cat.s WHERE id = 2");
    Dataset<Row> rows = spark.readStream().format("lance").load(pathOf("s"));
    assertThat(batches(rows)).containsExactly(List.of("1", "3"));
    assertThat(batches(rows)).isEmpty();
    insert("s", 4, 5);
    assertThat(batches(rows.where("id > 4"))).containsExactly(List.of("5"));
  }

  @Test
  void startsFromAVersion() throws Exception {
    assertThat(batches(stream("s", "starting_version", "3", "max_versions_per_trigger", "1")))
        .containsExactly(List.of("2"), List.of("3"));
  }

  @Test
  void startsAfterTheLatestVersion() throws Exception {
    assertThat(batches(stream("s", "startingVersion", "latest"))).isEmpty();
    insert("s", 4);
    assertThat(batches(stream("s", "startingVersion", "latest"))).containsExactly(List.of("4"));
  }

  @Test
  void limitsRowsWithinASnapshot() throws Exception {
    assertThat(batches(stream("s", "max_rows_per_trigger", "2")))
        .containsExactly(List.of("1", "2"), List.of("3"));
  }

  @Test
  void repeatsTheFirstBatchAsItWas() throws Exception {
    batches(stream("s"));
    forgetBatch(0);
    insert("s", 4);

    assertThat(batches(stream("s"))).containsExactly(List.of("1", "2", "3"), List.of("4"));
  }

  @Test
  void passesOverCompactionsAndIndexes() throws Exception {
    batches(stream("s"));
    insert("s", 4);
    OtherClient.index(pathOf("s"), "id", IndexType.BTREE);
    OtherClient.compact(pathOf("s"));
    insert("s", 5);

    assertThat(snapshot(pathOf("s")).fragments()).hasSize(2);
    assertThat(batches(stream("s"))).containsExactly(List.of("4", "5"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM cat.s WHERE id = 1",
        "UPDATE cat.s SET id = 7 WHERE id = 1",
        "INSERT OVERWRITE cat.s VALUES (7)"
      })
  void stopsAtAChangeUnlessToldToSkipIt(String change) throws Exception {
    batches(stream("s"));
    insert("s", 4);
    sql(change);
    insert("s", 5);
    List<List<String>> delivered = new ArrayList<>();

    assertFails(() -> collecting(once(stream("s")), delivered).awaitTermination())
        .contains("version 6", "skip_change_commits");
    assertThat(delivered).containsExactly(List.of("4"));
    assertThat(batches(stream("s", "skip_change_commits", "true"))).containsExactly(List.of("5"));
  }

  @Test
  void passesOverAnUpdateThatIsACompaction() throws Exception {
    batches(stream("s"));
    Snapshot base = snapshot(pathOf("s"));
    List<DataFragment> moved =
        base.fragments().stream()
            .map(
                old ->
                    new DataFragment(0, old.storedRows(), old.dataFiles(), null, RowLineage.NONE))
            .toList();
    Committer.commit(RowDelta.overwrite(base, moved, "compact"), Options.of(Map.of()));
    insert("s", 4);

    assertThat(snapshot(pathOf("s")).fragmentsById()).containsOnlyKeys(3, 4, 5, 6);
    assertThat(batches(stream("s"))).containsExactly(List.of("4"));
    assertThat(rows("SELECT * EXCEPT (_commit_timestamp) FROM lance_changes('cat.s', 5)"))
        .containsExactly("4|6|insert");
  }

  @Test
  void deliversNestedAndPaddedColumns() throws Exception {
    sql(
        "CREATE TABLE cat.n (c CHAR(2), s STRUCT<a: INT>, v ARRAY<FLOAT>) TBLPROPERTIES"
            + " ('v.lance.type' = 'vector(2)')",
        "INSERT INTO cat.n VALUES ('x', named_struct('a', 1), array(1, 2))",
        "ALTER TABLE cat.n ADD COLUMN s.b INT",
        "INSERT INTO cat.n VALUES ('y', named_struct('a', 2, 'b', 3), array(3, 4))");

    assertThat(batches(stream("n", "starting_version", "1")))
        .containsExactly(rows("SELECT * FROM cat.n"));
    assertThat(rows("SELECT s.a, nvl(s.b, 0), v[1] FROM lance_changes('cat.n', 1)"))
        .containsExactly("1|0|2.0", "2|3|4.0");
  }

  @Test
  void refusesMetadataColumns() {
    assertFails(() -> batches(stream("s").select("id", "_fragid")))
        .contains("cannot read metadata columns");
  }

  @Test
  void takesOnANewSchemaAtARestart() throws Exception {
    batches(stream("s"));
    insert("s", 4);
    sql(
        "ALTER TABLE cat.s RENAME COLUMN id TO key",
        "ALTER TABLE cat.s ADD COLUMN note STRING",
        "INSERT INTO cat.s VALUES (5, 'five')");

    assertThat(batches(stream("s").selectExpr("key", "nvl(note, '-')")))
        .containsExactly(List.of("4|-", "5|five"));
  }

  @Test
  void aRunningStreamKeepsItsColumns() throws Exception {
    List<List<String>> delivered = new CopyOnWriteArrayList<>();
    StreamingQuery query = collecting(stream("s").writeStream(), delivered);
    try {
      query.processAllAvailable();
      sql("CALL cat.system.add_columns(table => 's', columns => map('twice', 'id * 2'))");
      insert("s", 4);
      query.processAllAvailable();
      sql("ALTER TABLE cat.s DROP COLUMN id");

      assertFails(query::processAllAvailable).contains("version 7 dropped, renamed or retyped");
      assertThat(delivered).containsExactly(List.of("1", "2", "3"), List.of("4"));
    } finally {
      query.stop();
    }
  }

  @Test
  void failsOnACleanupUnderARunningStream() throws Exception {
    StreamingQuery query =
        stream("s")
            .writeStream()
            .foreachBatch(
                (Dataset<Row> batch, Long id) -> {
                  batch.count();
                  insert("s", 4, 5);
                  OtherClient.cleanUp(pathOf("s"));
                })
            .start();
    try {
      assertFails(query::processAllAvailable)
          .contains("version 4, which the stream needs, has been cleaned up");
    } finally {
      query.stop();
    }
  }

  @Test
  void refusesTheCheckpointOfAnotherTable() throws Exception {
    batches(stream("s"));
    sql("CREATE TABLE cat.other (id INT)");
    assertFails(() -> batches(stream("other"))).contains("version 4 of another table");
    insert("other", 1, 2, 3);
    assertFails(() -> batches(stream("other"))).contains("version 4 of another table");
    insert("other", 4);
    assertFails(() -> batches(stream("other"))).contains("version 4 of another table");
  }

  @Test
  void refusesBadOptions() {
    assertFails(() -> batches(stream("s", "starting_version", "9"))).contains("no version 9");
    assertFails(() -> batches(stream("s", "starting_version", "nope")))
        .contains("no version or tag 'nope'");
    assertFails(() -> batches(stream("s", "version", "2"))).contains("starting_version");
    assertFails(() -> batches(stream("s", "max_rows_per_trigger", "0")))
        .contains("max_rows_per_trigger");
    OtherClient.cleanUp(pathOf("s"));
    assertFails(() -> batches(stream("s", "starting_version", "2")))
        .contains("version 2 has been cleaned up");
  }
}
