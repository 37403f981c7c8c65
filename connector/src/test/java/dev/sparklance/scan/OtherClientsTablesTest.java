package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that other clients and old releases wrote. */
class OtherClientsTablesTest extends LanceTest {
  /** The Lance project's own test data, which is not ours to include. */
  private static final Path RELEASES = Path.of("../../shared/tables/releases");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "scalars",
        "decimals",
        "nested",
        "names",
        "history",
        "indexed",
        "unsigned_half",
        "temporal",
        "decimals_wide",
        "large_list",
        "vectors",
        "dictionary",
        "json",
        "blobs",
        "hazards/nested_json"
      })
  void readsWhatTheNodeClientWasGiven(String name) throws IOException {
    String path = NodeTables.path(name);
    NodeTables.assertRows(
        spark.read().format("lance").option("nanos", "string").load(path),
        snapshot(path).schema(),
        NodeTables.expected(name).get("rows"));
  }

  @Test
  void readsEachPastVersionWithItsOwnSchema() throws IOException {
    String path = NodeTables.path("history");
    for (JsonNode past : NodeTables.expected("history").get("versions")) {
      long version = past.get("version").asLong();
      TableSchema schema = Snapshot.find(snapshot(path).table(), version).orElseThrow().schema();
      NodeTables.assertRows(
          spark.sql("SELECT * FROM lance.`%s` VERSION AS OF %d".formatted(path, version)),
          schema,
          past.get("rows"));
    }
    assertThat(
            rows("SELECT count(*) FROM lance.`%s` VERSION AS OF 'before_delete'".formatted(path)))
        .containsExactly("8");
    assertThat(
            ordered(
                "SELECT operation, total_rows, rows_inserted FROM lance.`%s`.history WHERE version < 6"
                    .formatted(path)))
        .containsExactly(
            "overwrite|3|NULL", "append|6|NULL", "append|8|NULL", "delete|5|NULL", "update|5|NULL");
  }

  @Test
  void appendsAfterAnotherClientDroppedAColumn() throws IOException {
    NodeTables.copy("history", path("t"));
    writer("SELECT 9 id, 'new' label, 90 score, 18L twice").mode("append").save(path("t"));
    assertThat(rows(load(path("t")).where("id >= 5"))).containsExactly("5|n5|50|10", "9|new|90|18");
  }

  @Test
  void filtersAndProjectsUnusualNames() {
    load(NodeTables.path("names")).createOrReplaceTempView("t");
    assertThat(rows("SELECT `é😀`, `St ruct`.`d.ot` FROM t WHERE `é😀` = 104"))
        .containsExactly("104|3");
    assertThat(
            rows(
                "SELECT `St ruct`.`d.ot`, `dq\"x` FROM t WHERE `quo'te` = 8 AND `名前` = 3 AND upper"
                    + " = 1"))
        .containsExactly("2|9");
    assertThat(rows("SELECT id, `St ruct` IS NULL FROM t WHERE `St ruct`.`In ner` IS NULL"))
        .containsExactly("1|true", "2|false");
  }

  @Test
  void filtersThroughIndexesAndUnindexedRows() {
    load(NodeTables.path("indexed")).createOrReplaceTempView("t");
    assertThat(rows("SELECT id FROM t WHERE id IN (7, 305)")).containsExactly("305", "7");
    assertThat(rows("SELECT count(*) FROM t WHERE category <> 'c0'")).containsExactly("186");
  }

  @Test
  void refusesAZoneThatWouldAbortTheJvm() {
    assertFails(() -> load(NodeTables.path("hazards/offset_zone")).collect())
        .contains("column 't'", "+05:30", "Cast the column");
  }

  @TestFactory
  List<DynamicTest> tablesOfOldReleasesGiveTheirRowCounts() throws IOException {
    Assumptions.assumeTrue(Files.exists(RELEASES), "Lance's test data is not beside this checkout");
    return Files.readAllLines(RELEASES.resolve("expected.tsv")).stream()
        .skip(1)
        .map(line -> line.split("\t", -1))
        .map(
            cells ->
                DynamicTest.dynamicTest(
                    cells[0],
                    () -> {
                      Dataset<Row> table = load(RELEASES.resolve(cells[0]).toString());
                      int rows = Integer.parseInt(cells[3]);
                      assertThat(table.collectAsList()).hasSize(rows);
                      assertThat(table.count()).isEqualTo(rows);
                      assertThat(table.limit(rows + 1).offset(1).collectAsList())
                          .hasSize(Math.max(0, rows - 1));
                    }))
        .toList();
  }
}
