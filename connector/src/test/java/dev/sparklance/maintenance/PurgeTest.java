package dev.sparklance.maintenance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After purge_deleted, a search of the table's folder finds no erased value. */
class PurgeTest extends LanceTest {
  private static final String PURGE = "CALL cat.system.purge_deleted('t')";
  private static final String SECRET = "zzsecret";

  /** The folders in which a file holds the secret. */
  private List<String> holders() throws IOException {
    List<String> found = new ArrayList<>();
    for (String file : files(pathOf("t"))) {
      if (Files.readString(Path.of(pathOf("t"), file), ISO_8859_1).contains(SECRET)) {
        found.add(file.split("/", 2)[0]);
      }
    }
    return found;
  }

  private void create(boolean stableIds) {
    sql(
        ("CREATE TABLE cat.t TBLPROPERTIES (enable_stable_row_ids = %s, 'photo.lance.type' ="
             + " 'blob') AS SELECT id, if(id = 1, 'zzsecret', 'name' || id) name,"
             + " binary(repeat(if(id = 1, 'zzsecret', 'harmless'), 20000)) photo, array(float(id),"
             + " 1F) v FROM range(0, 40, 1, 2)")
            .formatted(stableIds));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeletedRowLeavesDataBlobsIndexesStatisticsAndOldVersions(boolean stableIds)
      throws Exception {
    create(stableIds);
    sql(
        "CREATE INDEX by_name ON cat.t USING btree (name)",
            "CREATE INDEX bits ON cat.t USING bitmap (name)",
        "CREATE INDEX words ON cat.t USING fts (name)",
            "DELETE FROM cat.t WHERE name = 'zzsecret'");
    Files.writeString(Path.of(pathOf("t"), "data/of-a-killed-write.lance"), SECRET);
    String content = "SELECT id, name, md5(photo) FROM cat.t";
    List<String> kept = rows(content);
    assertThat(holders()).contains("data", "_indices", "_spark_stats");

    assertThat(rows(PURGE)).singleElement().asString().matches("\\d+\\|1\\|1\\|3\\|\\d+");

    assertThat(holders()).isEmpty();
    assertThat(rows(content)).hasSize(39).isEqualTo(kept);
    assertThat(rows("SELECT id FROM cat.t WHERE name = 'name2'")).containsExactly("2");
    assertThat(rows("SELECT id FROM text_search('cat.t', 'name3', 5)")).containsExactly("3");
    assertThat(rows("SELECT operation FROM cat.t.history")).containsExactly("purge_deleted");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE cat.t SET name = 'x', photo = NULL WHERE id = 1",
        "SET spark.lance.update_mode = columns;UPDATE cat.t SET name = 'x' WHERE id = 1;ALTER TABLE"
            + " cat.t DROP COLUMN photo",
        "ALTER TABLE cat.t DROP COLUMNS (name, photo)",
        "CREATE INDEX by_name ON cat.t USING btree (name);DELETE FROM cat.t WHERE id < 20",
        "CREATE INDEX by_name ON cat.t USING btree (name);TRUNCATE TABLE cat.t"
      })
  void replacedValuesAndDroppedColumnsLeaveToo(String statements) throws Exception {
    create(false);
    sql(statements.split(";"));
    List<String> kept = rows("SELECT id, hash(*) FROM cat.t");
    assertThat(holders()).contains("data");

    sql(PURGE);

    assertThat(holders()).isEmpty();
    assertThat(rows("SELECT id, hash(*) FROM cat.t")).isEqualTo(kept);
  }

  @Test
  void theConditionOfAnotherClientsDeleteLeavesToo() throws Exception {
    create(false);
    try (org.lance.Dataset table = org.lance.Dataset.open().uri(pathOf("t")).build()) {
      table.delete("name = 'zzsecret'");
    }
    assertThat(holders()).contains("_transactions");

    sql(PURGE);

    assertThat(holders()).isEmpty();
  }

  @Test
  void itNamesEveryTagBranchAndCloneThatHoldsTheRowAndChangesNothing() throws Exception {
    create(false);
    sql(
        "CALL cat.system.create_tag('t', 'launch')", "CALL cat.system.create_branch('t', 'trial')",
        "CALL cat.system.clone('t', target => 'copy')", "DELETE FROM cat.t WHERE id = 1");
    List<String> before = files(pathOf("t"));

    assertFails(PURGE)
        .contains(
            "the tag 'launch'",
            "the branch 'trial'",
            "the clone with the tag 'clone-",
            "Nothing was changed");
    assertFails("CALL cat.system.purge_deleted('copy')").contains("a branch or a clone of");
    assertThat(files(pathOf("t"))).isEqualTo(before);
  }

  @Test
  void aTagThatHoldsNoDeletedValueStays() throws Exception {
    sql(
        "CREATE TABLE cat.t AS SELECT 'kept' name",
        "CALL cat.system.create_tag('t', 'early')",
        "INSERT INTO cat.t VALUES ('zzsecret')",
        "DELETE FROM cat.t WHERE name > 'z'",
        PURGE);

    assertThat(holders()).isEmpty();
    assertThat(rows("SELECT * FROM cat.t VERSION AS OF 'early'")).containsExactly("kept");
  }

  @Test
  void aWriteThatBeganBeforeItConflictsAndAStreamGoesOn() throws Exception {
    sql("CREATE TABLE cat.source AS SELECT 1L id");
    Executable copy =
        () ->
            spark
                .readStream()
                .table("cat.source")
                .writeStream()
                .format("lance")
                .trigger(Trigger.AvailableNow())
                .option("checkpointLocation", path("checkpoint"))
                .toTable("cat.t")
                .awaitTermination();
    assertDoesNotThrow(copy);
    Meanwhile.register(spark, () -> sql(PURGE));

    assertFails("INSERT INTO cat.t SELECT meanwhile(9)").contains("a concurrent purge_deleted");
    Files.delete(dir.resolve("checkpoint/commits/0"));
    Files.delete(dir.resolve("checkpoint/commits/.0.crc"));
    assertDoesNotThrow(copy);

    assertThat(rows("TABLE cat.t")).containsExactly("1");
  }

  @Test
  void aDroppedFieldAndAPartitionsValueLeaveToo() throws Exception {
    sql(
        "CREATE TABLE cat.t PARTITIONED BY (p) AS SELECT if(id = 1, 'zzsecret', 'x') p,"
            + " array(named_struct('k', id, 's', 'zzsecret')) l FROM range(2)",
        "ALTER TABLE cat.t DROP COLUMN l.element.s",
        "DELETE FROM cat.t WHERE p = 'zzsecret'");
    assertThat(holders()).contains("data");

    sql(PURGE);

    assertThat(holders()).isEmpty();
    assertThat(rows("TABLE cat.t")).containsExactly("x|[{0}]");
  }
}
