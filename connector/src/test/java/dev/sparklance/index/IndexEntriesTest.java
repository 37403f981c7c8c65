package dev.sparklance.index;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;
import org.lance.ipc.ScanOptions;

/** What becomes of the entries of deleted and updated rows. */
class IndexEntriesTest extends LanceTest {
  /** A full-text index spells a word of these letters backwards, with 0xC0 after each letter. */
  private static final String SECRET = "JKQUVWXYZJKQ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "false|DELETE FROM cat.t WHERE id = 7",
        "true|UPDATE cat.t SET s = 'other' WHERE id = 7",
        "false|DELETE FROM cat.t WHERE id < 20",
        "true|DELETE FROM cat.t WHERE id < 20",
        "false|DELETE FROM cat.t"
      })
  void aRemovedValueLeavesTheDisk(boolean stableIds, String removal) throws IOException {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = %s) AS SELECT id, if(id = 7, '%s', string(id)) s FROM range(0, 20, 1, 1)"
            .formatted(stableIds, SECRET),
        "INSERT INTO cat.t SELECT id, string(id) FROM range(20, 60, 1, 1)",
        "CREATE INDEX tree ON cat.t USING btree (s)",
        "CREATE INDEX bits ON cat.t USING bitmap (s)",
        "CREATE INDEX words ON cat.t USING fts (s) OPTIONS (lower_case = false, stem = false)");
    assertThat(filesWithSecret())
        .anyMatch(file -> file.endsWith("page_data.lance"))
        .anyMatch(file -> file.endsWith("bitmap_page_lookup.lance"))
        .anyMatch(file -> file.endsWith("tokens.lance"));
    sql(
        removal,
        "CALL cat.system.compact('t', max_rows_per_file => 40, compact_deleted_percent => 1)",
        "CALL cat.system.refresh_indexes('t')",
        "CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(filesWithSecret()).isEmpty();
    assertThat(rows("SELECT name, unindexed_rows FROM cat.t.indexes"))
        .containsExactly("bits|0", "tree|0", "words|0");
    assertThat(rows("SELECT id FROM cat.t WHERE s = '33'"))
        .isEqualTo(rows("SELECT id FROM cat.t WHERE id = 33"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"upserted", "optimized"})
  void rowsThatNodeUpdatedAreFoundByTheirNewValuesOnly(String table) throws IOException {
    NodeTables.copy("updated/" + table, pathOf("t"));
    spark
        .read()
        .option("use_index", false)
        .table("cat.t")
        .localCheckpoint()
        .createOrReplaceTempView("plain");
    assertLookups();
    sql("CALL cat.system.refresh_indexes('t')");
    assertThat(rows("SELECT sum(unindexed_rows) FROM cat.t.indexes")).containsExactly("0");
    assertLookups();
    assertThat(OtherClient.column(pathOf("t"), "id", new ScanOptions.Builder().filter("id >= 400")))
        .containsExactly("400");
  }

  @Test
  void anotherClientsIndexOutlivesItsRows() {
    sql("CREATE TABLE cat.t USING lance AS SELECT string(id) s FROM range(9)");
    OtherClient.index(pathOf("t"), "s", IndexType.NGRAM);
    sql("DELETE FROM cat.t");
    assertThat(rows("CALL cat.system.refresh_indexes('t')").get(0)).startsWith("s_idx|emptied|0|");
    sql("INSERT INTO cat.t VALUES ('again')");
    assertThat(rows("CALL cat.system.refresh_indexes('t')").get(0)).startsWith("s_idx|rebuilt|1|");
    assertThat(rows("SELECT type, unindexed_rows FROM cat.t.indexes")).containsExactly("ngram|0");
  }

  private void assertLookups() {
    for (String query :
        List.of(
            "SELECT id FROM %s WHERE id IN (5, 51, 400)",
            "SELECT id FROM %s WHERE s.x IN (5, 51, 400, 1400, 2006)",
            "SELECT id FROM %s WHERE tag IN ('t1', 't2')",
            "SELECT count(*) FROM %s WHERE tag <> 'moved'",
            "SELECT min(id), max(id) FROM %s")) {
      assertThat(rows(query.formatted("cat.t")))
          .as(query)
          .isEqualTo(rows(query.formatted("plain")));
    }
  }

  private List<String> filesWithSecret() throws IOException {
    String backwards =
        new StringBuilder(SECRET.substring(1, 9)).reverse().toString().replaceAll("[A-Z]", "$0À");
    List<String> found = new ArrayList<>();
    for (String file : files(pathOf("t"))) {
      String content = Files.readString(Path.of(pathOf("t"), file), ISO_8859_1);
      if (content.contains(SECRET) || content.contains(backwards)) {
        found.add(file);
      }
    }
    return found;
  }
}
