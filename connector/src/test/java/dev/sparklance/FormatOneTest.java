package dev.sparklance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.ipc.ScanOptions;

/** What the connector of commit ac9b2e9 stored opens whole, and can go on being written. */
class FormatOneTest extends LanceTest {
  private static final String WHOLE_ROWS =
      "SELECT id, tag, body, v, meta, kind, s, twice FROM cat.docs WHERE id < 300";
  private static final String EXPECTED =
      """
      SELECT id, IF(id < 10, 'hot', concat('t', id % 3)), concat('word', id, ' common'), array(float(id), 1F),
        to_json(struct(id)), concat('k', id % 2), IF(id % 5 = 0, NULL, struct(id, array(id))), id * 2
      FROM range(300) WHERE id % 50 <> 7
      """;

  @BeforeEach
  void copyFixtures() throws IOException {
    FileUtils.copyDirectory(new File("src/test/resources/format-1"), dir.toFile());
  }

  @Test
  void rowsTypesAndHistoryAreThere() {
    assertThat(rows(WHOLE_ROWS)).isEqualTo(rows(EXPECTED));
    assertThat(rows("SELECT count(*), sum(gone) FROM cat.docs VERSION AS OF 'loaded'"))
        .containsExactly("300|44850");
    assertThat(rows("SHOW CREATE TABLE cat.docs").get(0))
        .contains(
            "VARCHAR(5) DEFAULT 'new'",
            "vector(2, float32)",
            "dictionary(string, int16)",
            "'update_mode' = 'columns'");
    assertThat(
            ordered(
                "SELECT operation, rows_inserted, rows_updated, rows_deleted, commit_label FROM"
                    + " cat.docs.history WHERE version BETWEEN 2 AND 4 ORDER BY version"))
        .containsExactly("append|300|0|0|first load", "update|0|10|0|NULL", "delete|0|0|6|NULL");
    assertThat(rows("SELECT _rowid, n, string(image) FROM cat.media"))
        .containsExactly("0|0|000", "1|0|NULL", "2|1|222", "3|0|333");
  }

  @Test
  void indexesAnswerBeforeAndAfterUpkeep() {
    assertThat(rows("SELECT name, indexed_rows FROM cat.docs.indexes"))
        .containsExactly("by_id|294", "by_tag|294", "by_twice|0", "near|294", "words|294");
    assertIndexesAnswer();
    sql(
        "INSERT INTO cat.docs (id) VALUES (301)",
        "CALL cat.system.compact('docs')",
        "CALL cat.system.cleanup('docs', retain_last => 1)");
    assertThat(rows("SELECT DISTINCT indexed_rows FROM cat.docs.indexes")).containsExactly("296");
    assertIndexesAnswer();
    assertThat(rows(WHOLE_ROWS)).isEqualTo(rows(EXPECTED));
    assertThat(rows("SELECT tag FROM cat.docs WHERE id = 301")).containsExactly("new");
  }

  /** Without its commit's marker Spark repeats the last batch, which the table already has. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStreamGoesOnFromItsCheckpoint(boolean repeatsLastBatch) throws Exception {
    if (repeatsLastBatch) {
      Files.delete(dir.resolve("checkpoint/commits/1"));
    }
    sql("INSERT INTO cat.events VALUES (4)");
    spark
        .readStream()
        .table("cat.events")
        .writeStream()
        .option("checkpointLocation", path("checkpoint"))
        .trigger(Trigger.AvailableNow())
        .toTable("cat.copy")
        .awaitTermination();
    assertThat(rows("SELECT id FROM cat.copy")).containsExactly("0", "1", "2", "3", "4");
  }

  private void assertIndexesAnswer() {
    assertThat(plan("SELECT * FROM cat.docs WHERE id = 8")).contains("Indexes: [by_id]");
    assertThat(
            OtherClient.column(
                pathOf("docs"), "id", new ScanOptions.Builder().filter("tag = 'hot'")))
        .hasSize(9);
    assertThat(rows("SELECT id FROM cat.docs WHERE id IN (7, 8, 300)")).containsExactly("300", "8");
    assertThat(rows("SELECT count(*) FROM cat.docs WHERE tag = 'hot'")).containsExactly("9");
    assertThat(rows("SELECT id FROM text_search('cat.docs', 'word7 word42 late')"))
        .containsExactly("300", "42");
    assertThat(rows("SELECT id FROM vector_search('cat.docs', array(57F, 1F), 2)"))
        .containsExactly("56", "58");
  }
}
