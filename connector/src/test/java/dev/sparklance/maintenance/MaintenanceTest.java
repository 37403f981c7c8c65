package dev.sparklance.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.scan.TableState;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** compact and cleanup. */
class MaintenanceTest extends LanceTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void compactionMergesAndPurgesAndKeepsEveryValue(boolean stableIds) {
    sql(
        "CREATE TABLE cat.t (id BIGINT, b BINARY, s STRUCT<l: ARRAY<INT>>, gone INT) USING lance TBLPROPERTIES ('b.lance.type' = 'blob', enable_stable_row_ids = %s)"
            .formatted(stableIds),
        "INSERT INTO cat.t SELECT id, binary(repeat('x', nullif(id % 4, 3))), if(id % 2 = 0, NULL,"
            + " named_struct('l', array(1))), 0 FROM range(0, 40, 1, 4)",
        "DELETE FROM cat.t WHERE id < 3",
        "ALTER TABLE cat.t DROP COLUMN gone");
    String query = "SELECT id, string(b), s%s FROM cat.t".formatted(stableIds ? ", _rowid" : "");
    List<String> before = rows(query);
    assertThat(
            rows(
                "SELECT live_rows, deleted_rows, holds_old_columns, compaction_due FROM"
                    + " cat.t.fragments"))
        .containsExactly("10|0|true|true", "10|0|true|true", "10|0|true|true", "7|3|true|true");
    assertThat(rows("CALL cat.system.compact('t', max_rows_per_file => 20)"))
        .containsExactly("5|4|2|37|3|[]");
    assertThat(rows("CALL cat.system.compact('t')")).containsExactly("6|2|1|37|0|[]");
    assertThat(rows("CALL cat.system.compact('t')")).containsExactly("6|0|0|0|0|[]");
    sql("CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(rows(query)).isEqualTo(before);
    assertThat(
            rows(
                "SELECT live_rows, deleted_rows, holds_old_columns, compaction_due FROM"
                    + " cat.t.fragments"))
        .containsExactly("37|0|false|false");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void indexesCoverTheMovedRowsAndGiveTheSameAnswers(boolean stableIds) {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)', enable_stable_row_ids = %s) AS SELECT id, array(float(id), 1F) v, 'w' || id text FROM range(0, 600, 1, 3)"
            .formatted(stableIds),
        "CREATE INDEX near ON cat.t USING ivf_flat (v) OPTIONS (num_partitions = 1)",
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "CREATE INDEX words ON cat.t USING fts (text)",
        "INSERT INTO cat.t VALUES (600, array(-1, 1), 'w1')",
        "DELETE FROM cat.t WHERE id < 50",
        "CALL cat.system.compact('t')");
    assertThat(rows("SELECT id FROM vector_search('cat.t', array(0F, 1F), 3)"))
        .containsExactly("50", "51", "600");
    assertThat(rows("SELECT id FROM text_search('cat.t', 'w1 w70', 5)"))
        .containsExactly("600", "70");
    assertThat(rows("SELECT id FROM cat.t WHERE id IN (1, 70, 600)")).containsExactly("600", "70");
    assertThat(rows("CALL cat.system.refresh_indexes('t')"))
        .hasSize(3)
        .allMatch(row -> row.contains("unchanged"));
  }

  @Test
  void otherClientsTypesSurviveACompaction() throws IOException {
    for (String name :
        List.of(
            "scalars",
            "unsigned_half",
            "temporal",
            "decimals_wide",
            "nested",
            "vectors",
            "dictionary",
            "json",
            "blobs")) {
      NodeTables.copy(name, pathOf(name));
      spark.conf().set("spark.lance.nanos", "string");
      sql("INSERT INTO cat.%s SELECT * FROM cat.%s".formatted(name, name));
      List<String> before = spark.table("cat." + name).toJSON().collectAsList();
      sql("CALL cat.system.compact('%s')".formatted(name));
      assertThat(snapshot(pathOf(name)).fragments()).hasSize(1);
      assertThat(spark.table("cat." + name).toJSON().collectAsList())
          .containsExactlyInAnyOrderElementsOf(before);
    }
  }

  @Test
  void aCompactionFollowsAppendsAndSkipsRowsThatChanged() {
    sql("CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, 40, 1, 4)");
    Snapshot base = snapshot(pathOf("t"));
    sql("INSERT INTO cat.t VALUES (100)", "DELETE FROM cat.t WHERE id = 0");
    Options options = Options.of(Map.of("max_rows_per_file", "21"));
    assertThat(
            Compaction.run(
                    new TableState(base, spark.table("cat.t").schema(), options), Optional.empty())
                .rowsMoved())
        .isEqualTo(20);
    assertThat(rows("SELECT count(*), sum(id) FROM cat.t")).containsExactly("40|880");
    assertFails(
            () ->
                Compaction.run(
                    new TableState(base, spark.table("cat.t").schema(), options), Optional.empty()))
        .contains("concurrent changes");
    assertThat(version("t")).isEqualTo(4);
  }

  @Test
  void aCleanupKeepsSevenDaysAndItsDryRunRemovesNothing() throws IOException {
    sql(
        "CREATE TABLE cat.t (b BINARY) USING lance TBLPROPERTIES ('b.lance.type' = 'blob')",
        "INSERT INTO cat.t VALUES (X'01')",
        "INSERT OVERWRITE cat.t VALUES (X'02')",
        "INSERT OVERWRITE cat.t VALUES (X'03')");
    List<String> all = files(pathOf("t"));
    assertThat(rows("CALL cat.system.cleanup('t')")).containsExactly("0|0|0|false");
    assertThat(rows("CALL cat.system.cleanup('t', now(), 2, true)"))
        .singleElement()
        .asString()
        .startsWith("2|1|");
    assertThat(files(pathOf("t"))).isEqualTo(all);
    assertThat(rows("CALL cat.system.cleanup('t', now(), 2)"))
        .singleElement()
        .asString()
        .startsWith("2|");
    assertThat(files(pathOf("t"))).filteredOn(file -> file.endsWith(".blob")).hasSize(2);
    assertThat(rows("SELECT hex(b) FROM cat.t VERSION AS OF 3")).containsExactly("02");
  }

  @Test
  void aCleanupFreesTheFilesThatCameAfterATagOrABranch() throws IOException {
    sql(
        "CREATE TABLE cat.t (b BINARY) USING lance TBLPROPERTIES ('b.lance.type' = 'blob')",
        "INSERT INTO cat.t VALUES (X'01')",
        "CALL cat.system.create_tag('t', 'old')",
        "INSERT OVERWRITE cat.t VALUES (X'02')",
        "INSERT OVERWRITE cat.t VALUES (X'03')",
        "CALL cat.system.create_branch('t', 'side')",
        "INSERT OVERWRITE cat.t VALUES (X'04')",
        "INSERT OVERWRITE cat.t VALUES (X'05')");

    assertThat(spark.sql("CALL cat.system.cleanup('t', retain_last => 1)").first().getLong(1))
        .isEqualTo(2);
    assertThat(files(pathOf("t") + "/data")).filteredOn(file -> file.endsWith(".lance")).hasSize(3);
    assertThat(files(pathOf("t") + "/data")).filteredOn(file -> file.endsWith(".blob")).hasSize(3);
    assertThat(
            rows(
                "SELECT hex(b) FROM (SELECT * FROM cat.t VERSION AS OF 'old' UNION ALL TABLE"
                    + " cat.t.branch_side UNION ALL TABLE cat.t)"))
        .containsExactly("01", "03", "05");
  }

  @Test
  void aCleanupRemovesOldOrphansAndSparesAWriteInProgress() throws IOException {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1 id");
    Path failed = Files.writeString(Path.of(pathOf("t"), "data", "failed.lance"), "x");
    Files.setLastModifiedTime(failed, FileTime.from(Instant.now().minus(Duration.ofDays(8))));
    Path running = Files.writeString(Path.of(pathOf("t"), "data", "running.lance"), "x");
    sql("INSERT INTO cat.t VALUES (2)", "CALL cat.system.cleanup('t', now())");
    assertThat(failed).doesNotExist();
    assertThat(running).exists();
  }
}
