package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.RawManifest;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** What a newer Lance wrote is kept through a commit, or the commit is refused. */
class NewerFeaturesTest extends LanceTest {
  @ParameterizedTest
  @ValueSource(strings = {"text_blocks", "text_blocks_stable", "substrings_stable"})
  void anUnreadableIndexOutlivesTheStatementsThatLeaveItRight(String fixture) throws IOException {
    NodeTables.copy("newer/" + fixture, pathOf("t"));
    UnknownFieldSet index = new RawManifest(pathOf("t")).indexes().get(0);
    List<String> indexFiles = files(pathOf("t") + "/_indices");
    for (String statement :
        List.of(
            "ALTER TABLE cat.t SET TBLPROPERTIES (team = 'search')",
            "INSERT INTO cat.t VALUES (20, 'word20', 0)",
            "DELETE FROM cat.t WHERE id = 1",
            "UPDATE cat.t SET s = 'new' WHERE id < 10",
            "ALTER TABLE cat.t ADD COLUMN extra INT",
            "ALTER TABLE cat.t RENAME COLUMN s TO body",
            "CREATE INDEX by_id ON cat.t USING btree (id)",
            "CALL cat.system.restore('t', 7)",
            "CALL cat.system.cleanup('t', retain_last => 1)")) {
      sql(statement);
      assertThat(new RawManifest(pathOf("t")).indexes()).as(statement).containsOnlyOnce(index);
    }
    assertThat(files(pathOf("t") + "/_indices")).containsAll(indexFiles);
    assertThat(rows("SELECT count(*), count_if(s = 'new') FROM cat.t")).containsExactly("20|9");
    // The index would find these rows by their old words, had they kept their ids.
    assertThat(rows("SELECT id FROM cat.t WHERE s = 'new' AND _rowid < 20")).isEmpty();
  }

  @Test
  void anUnreadableIndexThatLacksRowsIsNamed() throws IOException {
    NodeTables.copy("newer/text_blocks", pathOf("t"));
    assertThat(rows("CALL cat.system.refresh_indexes('t')"))
        .singleElement()
        .asString()
        .startsWith("s_idx|unchanged|");
    sql("INSERT INTO cat.t VALUES (20, 'word20', 0)");
    assertThat(rows("CALL cat.system.compact('t')"))
        .singleElement()
        .asString()
        .endsWith("|21|0|[s_idx]");
    assertThat(rows("CALL cat.system.refresh_indexes('t')"))
        .singleElement()
        .asString()
        .startsWith("s_idx|skipped|")
        .contains("newer Lance");
  }

  @Test
  void clonesAndBranchesKeepAnUnreadableIndex() throws IOException {
    NodeTables.copy("newer/text_blocks", pathOf("t"));
    sql(
        "CALL cat.system.clone('t', target => 'copy')",
        "CALL cat.system.create_branch('t', 'trial')",
        "INSERT INTO cat.t.branch_trial VALUES (20, 'word20', 0)",
        "ALTER TABLE cat.t DROP COLUMN s",
        "CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(new RawManifest(pathOf("t")).indexes()).isEmpty();
    assertThat(new RawManifest(pathOf("copy")).indexes()).hasSize(1);
    assertThat(new RawManifest(pathOf("t") + "/tree/trial").indexes()).hasSize(1);
    assertThat(files(pathOf("t") + "/_indices")).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"text_blocks_stable", "substrings_stable"})
  void aStatementThatWouldLoseAnUnreadableIndexIsRefused(String fixture) throws IOException {
    NodeTables.copy("newer/" + fixture, pathOf("t"));
    sql("CREATE TEMP VIEW source AS SELECT 1 AS id, 'new' AS s");
    List<String> before = files(pathOf("t"));
    for (String statement :
        List.of(
            "REPLACE TABLE cat.t USING lance AS SELECT * FROM source",
            "CALL cat.system.update_columns_from('t', 'source', 'id')",
            "CALL cat.system.compact('t')")) {
      assertFails(statement).contains("cat.default.t", "'s_idx'", "newer Lance", "Drop the index");
    }
    assertThat(files(pathOf("t"))).isEqualTo(before);
  }

  @Test
  void theNameOfAnUnreadableIndexIsTaken() throws IOException {
    NodeTables.copy("newer/text_blocks", pathOf("t"));
    assertFails("CREATE INDEX S_IDX ON cat.t USING btree (id)").contains("'s_idx'", "newer Lance");
    assertThat(version("t")).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "1024, 10, the feature flag 1024",
    "1, 99, field 99 of the manifest",
    "1, 1.99, field 99 of a column",
    "1, 2.99, field 99 of a fragment",
    "1, 2.2.99, field 99 of a data file"
  })
  void aTableWithAnUnknownFeatureIsReadOnly(long value, String path, String feature)
      throws IOException {
    NodeTables.copy("newer/text_blocks", pathOf("t"));
    new RawManifest(pathOf("t"))
        .set(value, Arrays.stream(path.split("\\.", -1)).mapToInt(Integer::parseInt).toArray());
    List<String> before = files(pathOf("t"));
    for (String statement :
        List.of(
            "ALTER TABLE cat.t SET TBLPROPERTIES (team = 'search')",
            "INSERT INTO cat.t VALUES (20, 'word20', 0)",
            "REPLACE TABLE cat.t (id INT) USING lance",
            "CALL cat.system.restore('t', 1)",
            "CALL cat.system.cleanup('t', retain_last => 1)",
            "CALL cat.system.clone('t', target => 'copy')",
            "CALL cat.system.create_branch('t', 'trial')")) {
      assertFails(statement).contains("cat.default.t", feature, "newer Lance");
    }
    assertThat(files(pathOf("t"))).isEqualTo(before);
    assertThat(rows("SELECT count(s) FROM cat.t")).containsExactly("20");
  }

  @Test
  void aPastVersionWithAnUnknownFeatureIsNeitherRestoredNorCleanedAround() throws IOException {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1 AS id", "INSERT INTO cat.t VALUES (2)");
    new RawManifest(pathOf("t")).set(1024, 10);
    OtherClient.change(pathOf("t"), table -> table.delete("id = 1"));

    assertFails("CALL cat.system.restore('t', 2)").contains("version 2", "feature flag 1024");
    assertFails("CALL cat.system.cleanup('t', retain_last => 2)").contains("feature flag 1024");
    sql("CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(rows("SELECT version FROM cat.t.history")).containsExactly("3");
  }
}
