package dev.sparklance.alter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.index.IndexType;
import org.lance.ipc.ScanOptions;

/** ALTER TABLE, set_type and set_metadata, beyond the SQL cases. */
class AlterTest extends LanceTest {
  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t (id INT, n BIGINT COMMENT 'count', v ARRAY<DOUBLE>, s STRUCT<a: INT, l:"
            + " ARRAY<STRUCT<x: INT>>>, m MAP<STRING, STRUCT<y: INT>>) USING lance TBLPROPERTIES"
            + " ('metadata.owner' = 'search')",
        "INSERT INTO cat.t VALUES (1, 300, array(1, 2), struct(1, array(struct(5))), map('k',"
            + " struct(6))), (2, NULL, NULL, NULL, NULL)");
  }

  @Test
  void nestedChangesAreOneCommitAndRewriteNothing() throws IOException {
    sql("DELETE FROM cat.t WHERE id = 2");
    List<String> data = files(pathOf("t") + "/data");
    sql(
        "ALTER TABLE cat.t ADD COLUMNS (s.first INT FIRST, s.l.element.z STRING COMMENT 'new')",
        "ALTER TABLE cat.t RENAME COLUMN s.l.element.x TO renamed",
        "ALTER TABLE cat.t RENAME COLUMN m.value.y TO yy",
        "ALTER TABLE cat.t ALTER COLUMN s.a AFTER l",
        "ALTER TABLE cat.t ALTER COLUMN s.a SET NOT NULL");
    assertThat(version("t")).isEqualTo(8);
    assertThat(files(pathOf("t") + "/data")).isEqualTo(data);
    sql(
        "INSERT INTO cat.t (id, s, m) VALUES (3, named_struct('first', 7, 'l',"
            + " array(named_struct('renamed', 8, 'z', 'z')), 'a', 9), map('k', named_struct('yy',"
            + " 1)))");
    assertThat(rows("SELECT id, s, m FROM cat.t"))
        .containsExactly("1|{NULL,[{5,NULL}],1}|{k:{6}}", "3|{7,[{8,z}],9}|{k:{1}}");
    assertThat(rows("SELECT id, s.first, s IS NULL FROM cat.t"))
        .containsExactly("1|NULL|false", "3|7|false");
  }

  @Test
  void aNewNestedFieldLeavesNullStructsAndMapsAsTheyWere() {
    sql(
        "INSERT INTO cat.t (id, s) VALUES (3, struct(3, array(NULL)))",
        "ALTER TABLE cat.t ADD COLUMNS (s.first INT FIRST, s.l.element.z STRING, m.value.w INT)");
    assertThat(rows("SELECT id, s, m FROM cat.t"))
        .containsExactly(
            "1|{NULL,1,[{5,NULL}]}|{k:{6,NULL}}", "2|NULL|NULL", "3|{NULL,3,[NULL]}|NULL");
    assertThat(rows("SELECT id FROM cat.t WHERE s IS NULL AND s.first IS NULL"))
        .containsExactly("2");
    assertThat(version("t")).isEqualTo(4);
  }

  @Test
  void aStructThatLosesAllItsOldFieldsKeepsItsNulls() {
    sql(
        "ALTER TABLE cat.t ADD COLUMNS (s.b INT, m.value.w INT)",
        "ALTER TABLE cat.t DROP COLUMNS (s.a, s.l, m.value.y)");
    assertThat(rows("SELECT id, s, m FROM cat.t"))
        .containsExactly("1|{NULL}|{k:{NULL}}", "2|NULL|NULL");
  }

  @Test
  void notNullIsCheckedAndSurvivesDeletedNulls() {
    assertFails("ALTER TABLE cat.t ALTER COLUMN n SET NOT NULL")
        .contains("column 'n' cannot be NOT NULL");
    sql(
        "INSERT INTO cat.t SELECT id, nullif(id, 11), NULL, NULL, NULL FROM range(10, 13, 1, 1)",
        "DELETE FROM cat.t WHERE n IS NULL",
        "ALTER TABLE cat.t ALTER COLUMN n SET NOT NULL");
    assertThat(rows("SELECT n FROM cat.t WHERE n > 0")).containsExactly("10", "12", "300");
    assertFails("INSERT INTO cat.t (id, n) VALUES (5, NULL)").contains("NOT_NULL");
  }

  @Test
  void aDefaultIsBackfilledForOtherClients() {
    sql(
        "ALTER TABLE cat.t ADD COLUMN lang STRING NOT NULL DEFAULT 'en'",
        "ALTER TABLE cat.t ALTER COLUMN lang SET DEFAULT 'de'",
        "INSERT INTO cat.t (id) VALUES (3)");
    assertThat(OtherClient.column(pathOf("t"), "lang", new ScanOptions.Builder()))
        .containsExactly("en", "en", "de");
    sql("ALTER TABLE cat.t ALTER COLUMN lang DROP DEFAULT");
    assertFails("INSERT INTO cat.t (id) VALUES (4)").contains("lang");
  }

  @Test
  void aRenamedColumnKeepsItsIndexAndADroppedOneLosesIt() {
    OtherClient.index(pathOf("t"), "n", IndexType.BTREE);
    sql("ALTER TABLE cat.t RENAME COLUMN n TO total");
    assertThat(snapshot(pathOf("t")).hasLookupIndex("total")).isTrue();
    assertThat(rows("SELECT id FROM cat.t WHERE total = 300")).containsExactly("1");
    sql("ALTER TABLE cat.t DROP COLUMN total", "ALTER TABLE cat.t ADD COLUMN total BIGINT");
    assertThat(snapshot(pathOf("t")).indexes()).isEmpty();
    assertThat(rows("SELECT id FROM cat.t WHERE total = 300")).isEmpty();
  }

  @Test
  void aTypeChangesByRewritingOnlyItsColumn() {
    List<String> before = snapshot(pathOf("t")).fragments().get(0).files();
    sql(
        "CALL cat.system.set_type('t', 'N', 'uint16')",
        "CALL cat.system.set_type('t', 'v', 'vector(2, float32)')",
        "CALL lance.system.set_type('" + pathOf("t") + "', 's.l.element.x', 'string')",
        "CALL cat.system.set_type('t', 'id', 'DECIMAL(5, 1)')",
        "ALTER TABLE cat.t ALTER COLUMN m.value.y TYPE BIGINT");
    assertThat(ordered("DESCRIBE cat.t"))
        .containsExactly(
            "id|decimal(5,1)|NULL",
            "n|int|count",
            "v|array<float>|NULL",
            "s|struct<a:int,l:array<struct<x:string>>>|NULL",
            "m|map<string,struct<y:bigint>>|NULL",
            "||",
            "# Lance Types||",
            "n|uint16|",
            "v|vector(2, float32)|");
    assertThat(rows("SELECT * FROM cat.t"))
        .containsExactly("1.0|300|[1.0,2.0]|{1,[{5}]}|{k:{6}}", "2.0|NULL|NULL|NULL|NULL");
    assertThat(snapshot(pathOf("t")).fragments().get(0).files()).containsAll(before).hasSize(6);
    assertThat(rows("CALL cat.system.set_type('t', 'n', 'uint16')")).containsExactly("7|false|0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "CALL cat.system.set_type('t', 'n', 'int8');300",
        "CALL cat.system.set_type('t', 'n', 'uint8');column 'n' of Lance type uint8 cannot take"
            + " 300",
        "CALL cat.system.set_type('t', 'n', 'bool');column 'n' holds 300",
        "CALL cat.system.set_type('t', 'v', 'vector(3)');exactly 3 values",
        "CALL cat.system.set_type('t', 'n', 'nonsense');'nonsense' is not a Lance type",
        "CALL cat.system.set_type('t', 'nope', 'int8');no column 'nope'",
        "CALL cat.system.set_metadata('t', map('lance:field_id', '9'), 'n');defines a column's"
            + " type",
        "CALL cat.system.nothing('t');nothing",
        "ALTER TABLE cat.t DROP COLUMNS (id, n, v, s, m);column",
        "ALTER TABLE cat.t ADD COLUMN _rowid INT;reserves",
        "ALTER TABLE cat.t ADD COLUMN s.req INT NOT NULL;cannot be NOT NULL",
        "ALTER TABLE cat.t SET TBLPROPERTIES (max_rows_per_file = 'many');cannot be 'many'",
        "ALTER TABLE cat.t SET TBLPROPERTIES (enable_stable_row_ids = true);fixed when",
        "ALTER TABLE cat.t SET TBLPROPERTIES ('v.lance.type' = 'vector(2)');Call set_type"
      })
  void badInputMakesNoVersion(String statement, String message) {
    assertFails(statement).contains(message);
    assertThat(version("t")).isEqualTo(2);
  }

  @Test
  void metadataIsMergedDeletedReplacedAndOtherwiseKept() {
    sql(
        "CALL cat.system.set_metadata('t', map('model', 'v1', 'tmp', 'x'))",
        "CALL cat.system.set_metadata('t', map('tmp', NULL))",
        "CALL cat.system.set_metadata(table => 't', entries => map('unit', 'ms'), column => 's.a')",
        "CALL cat.system.set_metadata('t', map('only', 'this'), 'n', true)");
    sql(
        "INSERT OVERWRITE cat.t SELECT * FROM cat.t",
        "UPDATE cat.t SET id = 0",
        "ALTER TABLE cat.t ADD COLUMN x INT",
        "CALL cat.system.set_type('t', 's.a', 'int64')");
    assertThat(ordered("SELECT * FROM cat.t.metadata"))
        .containsExactly("NULL|model|v1", "NULL|owner|search", "n|only|this", "s.a|unit|ms");
    assertThat(OtherClient.schema(pathOf("t")).findField("n").getMetadata())
        .isEqualTo(Map.of("only", "this"));
  }

  @Test
  void mergeSchemaAddsColumnsOnlyIfTheRowsAreWritten() {
    assertFails(
            () ->
                writer("SELECT raise_error(string(id)) IS NULL extra FROM range(1)")
                    .option("mergeSchema", true)
                    .mode("append")
                    .save(pathOf("t")))
        .contains("USER_RAISED");
    assertThat(version("t")).isEqualTo(2);
    writer("SELECT array(1F, 2F) e, named_struct('b', 'new', 'A', 4) s, 3Y ID")
        .option("mergeSchema", true)
        .option("e.lance.type", "vector(2)")
        .mode("append")
        .save(pathOf("t"));
    assertThat(rows("SELECT id, s.a, s.b, e FROM cat.t"))
        .containsExactly("1|1|NULL|NULL", "2|NULL|NULL|NULL", "3|4|new|[1.0,2.0]");
    assertThat(rows("DESCRIBE cat.t")).contains("e|vector(2, float32)|");
  }

  @Test
  void aMergeEvolvesTheSchemaInAnEarlierCommit() {
    sql(
        "CREATE TABLE cat.u USING lance AS SELECT 1 id",
        "MERGE WITH SCHEMA EVOLUTION INTO cat.u t USING (SELECT int(id) id, 'new' extra FROM"
            + " range(1, 3)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN"
            + " INSERT *");
    assertThat(rows("SELECT * FROM cat.u")).containsExactly("1|new", "2|new");
    assertThat(ordered("SELECT operation FROM cat.u.history"))
        .containsExactly("create", "alter", "merge");
  }

  @Test
  void anotherClientsDictionariesAndBlobsSurviveAnAlter() throws IOException {
    for (String name : List.of("dictionary", "blobs", "json")) {
      NodeTables.copy(name, pathOf(name));
      sql(
          "ALTER TABLE cat.%s ADD COLUMN x INT FIRST".formatted(name),
          "ALTER TABLE cat.%s DROP COLUMN x".formatted(name));
      NodeTables.assertRows(
          spark.table("cat." + name),
          snapshot(pathOf(name)).schema(),
          NodeTables.expected(name).get("rows"));
    }
  }
}
