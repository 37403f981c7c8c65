package dev.sparklance.alter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of write takes mergeSchema, and commits the new columns with its rows. */
class SchemaDriftTest extends LanceTest {
  private static final String DRIFTED =
      "SELECT 5000000000 id, named_struct('a', 2, 'b', 'x') s, 'web' late, 2 day, true extra";
  private static final String OLD_ROW = "1|{1,NULL}|NULL|1|NULL";
  private static final String NEW_ROW = "5000000000|{2,x}|web|2|true";

  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t PARTITIONED BY (day) AS SELECT * FROM VALUES (1, named_struct('a', 1),"
            + " NULL, 1), (2, named_struct('a', 1), NULL, 2) AS v(id, s, late, day)",
        "DELETE FROM cat.t WHERE id = 2");
  }

  private DataFrameWriter<Row> merging() {
    return writer(DRIFTED).option("mergeSchema", true);
  }

  private void write(String how) throws Exception {
    DataFrameWriterV2<Row> named = spark.sql(DRIFTED).writeTo("cat.t").option("mergeSchema", true);
    switch (how) {
      case "saveAsTable" -> merging().mode("append").saveAsTable("cat.t");
      case "writeTo" -> named.append();
      case "condition" -> named.overwrite(functions.expr("day = 2"));
      case "partitions" -> named.overwritePartitions();
      case "replaceWhere" ->
          merging().mode("overwrite").option("replaceWhere", "day = 2").save(pathOf("t"));
      case "sql" -> sql("INSERT INTO cat.t WITH (mergeSchema = true) BY NAME " + DRIFTED);
      case "session" -> {
        spark.conf().set("spark.lance.mergeSchema", "true");
        writer(DRIFTED).mode("append").save(pathOf("t"));
      }
      case "session sql" ->
          sql("SET spark.lance.mergeSchema = true", "INSERT INTO cat.t BY NAME " + DRIFTED);
      case "overwrite path" -> merging().mode("overwrite").save(pathOf("t"));
      case "overwrite name" -> merging().mode("overwrite").saveAsTable("cat.t");
      default -> throw new IllegalArgumentException(how);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "saveAsTable",
        "writeTo",
        "condition",
        "partitions",
        "replaceWhere",
        "sql",
        "session",
        "session sql",
        "overwrite path",
        "overwrite name"
      })
  void aWriteAddsAndWidensInOneVersion(String how) throws Exception {
    write(how);

    assertThat(rows("TABLE cat.t"))
        .isEqualTo(how.startsWith("overwrite") ? List.of(NEW_ROW) : List.of(OLD_ROW, NEW_ROW));
    assertThat(version("t")).isEqualTo(3);
    assertThat(snapshot(pathOf("t")).layout().partitionsBy("day")).isTrue();
    assertThat(rows("SELECT id FROM cat.t WHERE day = 2 AND late = 'web'"))
        .containsExactly("5000000000");
  }

  @Test
  void aStreamAddsColumnsOnceAndGoesOn() throws Exception {
    sql("CREATE TABLE cat.source AS " + DRIFTED, "INSERT INTO cat.source " + DRIFTED);

    spark
        .readStream()
        .option("starting_version", 1)
        .option("max_versions_per_trigger", 1)
        .table("cat.source")
        .writeStream()
        .trigger(Trigger.AvailableNow())
        .option("mergeSchema", true)
        .option("checkpointLocation", path("checkpoint"))
        .toTable("cat.t")
        .awaitTermination();

    assertThat(rows("TABLE cat.t")).containsExactly(OLD_ROW, NEW_ROW, NEW_ROW);
    assertThat(version("t")).isEqualTo(4);
  }

  @Test
  void aStreamToAPathAddsColumnsToo() throws Exception {
    sql("CREATE TABLE cat.source AS " + DRIFTED);

    spark
        .readStream()
        .table("cat.source")
        .writeStream()
        .format("lance")
        .trigger(Trigger.AvailableNow())
        .option("mergeSchema", true)
        .option("checkpointLocation", path("checkpoint"))
        .start(pathOf("t"))
        .awaitTermination();

    assertThat(rows("TABLE cat.t")).containsExactly(OLD_ROW, NEW_ROW);
  }

  @Test
  void aWriteThatFailsLeavesTheSchemaAndNoFile() throws Exception {
    List<String> before = files(pathOf("t"));

    assertFails(
            () ->
                writer(
                        "SELECT id, 1 day, if(id = 3, raise_error('bad row'), 'x') extra FROM"
                            + " range(0, 4, 1, 2)")
                    .option("mergeSchema", true)
                    .mode("append")
                    .save(pathOf("t")))
        .contains("bad row");
    assertThat(files(pathOf("t"))).isEqualTo(before);

    Meanwhile.register(spark, () -> sql("ALTER TABLE cat.t ADD COLUMN rival INT"));
    assertFails(
            () ->
                writer("SELECT meanwhile(7) id, 1 day, 1 extra")
                    .option("mergeSchema", true)
                    .mode("append")
                    .save(pathOf("t")))
        .contains("Conflict");
    assertThat(rows("TABLE cat.t")).containsExactly("1|{1}|NULL|1|NULL");
    assertThat(spark.table("cat.t").columns()).endsWith("rival");
  }

  @Test
  void rowsThatAreAppendedMeanwhileAreWidenedToo() {
    Meanwhile.register(spark, () -> sql("INSERT INTO cat.t (id, day) VALUES (9, 1)"));

    writer("SELECT meanwhile(7) id, 1 day")
        .option("mergeSchema", true)
        .mode("append")
        .save(pathOf("t"));

    assertThat(rows("SELECT typeof(id), id FROM cat.t"))
        .containsExactly("bigint|1", "bigint|7", "bigint|9");
  }

  @Test
  void stableRowIdsAndFragmentIdsAreNeverRepeated() {
    sql(
        "CREATE TABLE cat.ids TBLPROPERTIES (enable_stable_row_ids = true) AS SELECT id FROM"
            + " range(0, 2, 1, 1)",
        "INSERT INTO cat.ids VALUES (2)",
        "DELETE FROM cat.ids WHERE id = 2");

    writer("SELECT 3L id, 1 extra").option("mergeSchema", true).mode("append").save(pathOf("ids"));
    sql("INSERT INTO cat.ids VALUES (4, 4)");

    assertThat(rows("SELECT id, _rowid, _fragid FROM cat.ids"))
        .containsExactly("0|0|0", "1|1|0", "3|3|2", "4|4|3");
    assertThat(rows("SELECT id, _change_type FROM lance_changes('cat.ids', 4, 4)"))
        .containsExactly("3|insert");
  }

  @Test
  void theSessionsSettingLeavesOtherStatementsAsTheyAre() {
    sql(
        "SET spark.lance.mergeSchema = true",
        "INSERT INTO cat.t VALUES (3, NULL, NULL, 1)",
        "UPDATE cat.t SET id = 4 WHERE id = 3");
    assertThat(rows("SELECT id FROM cat.t")).containsExactly("1", "4");

    assertFails(() -> writer(DRIFTED).option("mergeSchema", false).mode("append").save(pathOf("t")))
        .contains("extra");
    assertFails(
            "MERGE INTO cat.t t USING (SELECT *, 1 extra FROM cat.t) s ON t.id = s.id WHEN MATCHED"
                + " THEN UPDATE SET *")
        .contains("spark.lance.mergeSchema", "WITH SCHEMA EVOLUTION");
  }
}
