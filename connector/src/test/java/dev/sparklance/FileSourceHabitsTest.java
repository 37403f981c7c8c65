package dev.sparklance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What users of Parquet and Iceberg type out of habit. */
class FileSourceHabitsTest extends LanceTest {
  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t AS SELECT int(id) id, named_struct('a', 1, 'b', 'x') s, 0.5D score FROM"
            + " range(0, 4, 1, 2)");
  }

  private Dataset<Row> withSchema(String columns) {
    return spark.read().format("lance").schema(columns).load(pathOf("t"));
  }

  @Test
  void aGivenSchemaSelectsAndChecksColumns() {
    Dataset<Row> some = withSchema("s STRUCT<b: STRING>, ID BIGINT");
    assertThat(some.schema().simpleString()).isEqualTo("struct<s:struct<b:string>,ID:bigint>");
    assertThat(rows(some.where("id = 2"))).containsExactly("{x}|2");
    assertThat(
            spark.readStream().format("lance").schema("score DOUBLE").load(pathOf("t")).columns())
        .containsExactly("score");

    assertFails(() -> withSchema("id INT, s STRUCT<c: INT>"))
        .contains("t.lance", "'s.c'", "[a, b]");
    assertFails(() -> withSchema("score INT")).contains("t.lance", "'score'", "DOUBLE", "INT");
  }

  @Test
  void inputFileNameNamesEachRowsDataFile() throws Exception {
    sql("INSERT INTO cat.t (id) VALUES (4)", "DELETE FROM cat.t WHERE id = 0");
    List<String> urls =
        files(pathOf("t") + "/data").stream()
            .map(file -> "file://" + pathOf("t") + "/data/" + file)
            .toList();

    assertThat(rows("SELECT DISTINCT input_file_name() FROM cat.t")).isEqualTo(urls);
    assertThat(
            rows(
                "SELECT sort_array(collect_list(id)) FROM (SELECT id, input_file_name() file FROM"
                    + " cat.t) GROUP BY file"))
        .containsExactly("[1]", "[2,3]", "[4]");
    assertThat(rows(load(pathOf("t")).where("id = 4").select(functions.input_file_name())))
        .hasSize(1)
        .isSubsetOf(urls);
  }

  @Test
  void icebergsProceduresNameOurs() {
    assertFails("CALL cat.system.rewrite_data_files('t')").contains("use CALL compact");
    assertFails("CALL cat.system.EXPIRE_SNAPSHOTS(table => 't')").contains("use CALL cleanup");
  }

  @Test
  void cleanupRefusesTheFuture() {
    assertFails("CALL cat.system.cleanup('t', older_than => current_timestamp() + INTERVAL 1 DAY)")
        .contains("in the future", "retain_last");
  }
}
