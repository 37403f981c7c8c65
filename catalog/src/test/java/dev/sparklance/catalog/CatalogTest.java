package dev.sparklance.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.option.FileFormat;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names, and what they do to directories. */
class CatalogTest extends LanceTest {
  @Test
  void aDefaultTableLiesWhereOtherClientsLook() throws IOException {
    sql("CREATE TABLE cat.default.`My Table é` USING lance AS SELECT 1 id");
    assertThat(new File(path("root")).list()).containsExactly("My Table é.lance");
    assertThat(rows("SHOW TABLES IN cat.default")).containsExactly("default|My Table é|false");
    assertThat(rows("SELECT * FROM cat.`my table É`")).containsExactly("1");
    sql("DROP TABLE cat.DEFAULT.`my table é`");
    assertThat(new File(path("root")).list()).isEmpty();
  }

  @Test
  void managesTablesThatOtherClientsPutInTheRoot() throws IOException {
    sql("CREATE NAMESPACE cat.db");
    NodeTables.copy("history", pathOf("theirs"));
    Files.createDirectories(Path.of(pathOf("notes")));
    Files.writeString(Path.of(pathOf("notes"), "keep.txt"), "not a table");
    sql("USE cat", "ALTER TABLE theirs RENAME TO ours");
    assertThat(rows("SHOW TABLES")).containsExactly("default|ours|false");
    assertThat(rows("SELECT count(*) FROM ours")).containsExactly("5");
    assertThat(rows("SELECT count(*) FROM ours.history")).containsExactly("8");
    sql("DROP TABLE ours", "DROP TABLE IF EXISTS notes PURGE");
    assertFails("CREATE TABLE notes (id INT) USING lance").contains("is not a Lance table");
    assertThat(Path.of(pathOf("ours"))).doesNotExist();
    assertThat(files(pathOf("notes"))).containsExactly("keep.txt");
  }

  @Test
  void namesThatDifferOnlyInCaseMustBeTypedExactly() {
    writer("SELECT 1 id").save(pathOf("Ab"));
    writer("SELECT 2 id").save(pathOf("aB"));
    assertThat(rows("SELECT * FROM cat.aB")).containsExactly("2");
    assertFails("SELECT * FROM cat.ab").contains("[Ab, aB]");
  }

  @Test
  void namespacesNestAndDropOnlyWhenEmptyOrCascading() throws IOException {
    sql(
        "CREATE NAMESPACE cat.a COMMENT 'first'",
        "CREATE NAMESPACE cat.A.`b c`",
        "CREATE TABLE cat.a.`b c`.`t é` USING lance AS SELECT 1 id");
    assertThat(rows("SHOW NAMESPACES IN cat")).containsExactly("a", "default");
    assertThat(rows("SHOW TABLES IN cat.a.`B C`")).containsExactly("a.`B C`|t é|false");
    assertThat(rows("DESCRIBE NAMESPACE cat.a")).contains("Comment|first");
    assertFails("CREATE NAMESPACE cat.A").contains("already exists");
    assertFails("CREATE TABLE cat.nope.t (id INT) USING lance").contains("SCHEMA_NOT_FOUND");
    assertFails(
            "CREATE TABLE cat.a.failed USING lance AS SELECT raise_error(string(id)) IS NULL b FROM"
                + " range(1)")
        .contains("USER_RAISED");
    assertThat(rows("SHOW TABLES IN cat.a")).isEmpty();
    assertFails("DROP NAMESPACE cat.a").contains("SCHEMA_NOT_EMPTY");
    sql("DROP NAMESPACE cat.a CASCADE");
    assertThat(rows("SHOW NAMESPACES IN cat")).containsExactly("default");
    assertThat(files(path("root"))).allMatch(file -> file.startsWith("__manifest"));
  }

  @Test
  void aTableIsRenamedWithinAndAcrossNamespaces() {
    sql(
        "CREATE NAMESPACE cat.a",
        "CREATE NAMESPACE cat.b",
        "CREATE TABLE cat.t USING lance AS SELECT 1 id",
        "CREATE TABLE cat.b.taken (id INT) USING lance");
    sql(
        "ALTER TABLE cat.t RENAME TO cat.a.u",
        "ALTER TABLE cat.a.u RENAME TO `v w`",
        "ALTER TABLE cat.a.`v w` RENAME TO b.w");
    assertFails("ALTER TABLE cat.b.w RENAME TO b.TAKEN").contains("already exists");
    assertThat(rows("SELECT * FROM cat.b.w")).containsExactly("1");
    sql("ALTER TABLE cat.b.w RENAME TO default.x");
    assertThat(rows(load(pathOf("x")))).containsExactly("1");
    assertThat(rows("SHOW TABLES IN cat.a")).isEmpty();
    assertThat(rows("SHOW TABLES IN cat.b")).containsExactly("b|taken|false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cat.default", "cat.db"})
  void aTableNamedByLocationKeepsItsDataUnlessPurged(String namespace) throws IOException {
    String location = " USING lance LOCATION '" + path("else where") + "'";
    sql(
        "CREATE NAMESPACE cat.db",
        "USE " + namespace,
        "CREATE TABLE t" + location + " AS SELECT 1 id",
        "ALTER TABLE t RENAME TO u");
    assertThat(rows(spark.sql("SHOW TABLES").select("tableName"))).containsExactly("u");
    sql("DROP TABLE u");
    assertThat(rows(load(path("else where")))).containsExactly("1");
    assertFails("CREATE TABLE t (other STRING)" + location)
        .contains("holds a table with the columns (id INT)");
    sql("CREATE TABLE t" + location, "INSERT INTO t VALUES (2)");
    assertThat(rows(load(path("else where")))).containsExactly("1", "2");
    Files.writeString(dir.resolve("else where/README"), "someone's notes");
    sql("DROP TABLE t PURGE");
    assertThat(files(path("else where"))).containsExactly("README");
  }

  @Test
  void showCreateTableRecreatesTheTable() {
    sql(
        "CREATE TABLE cat.t (id INT NOT NULL COMMENT 'key', v ARRAY<FLOAT>) USING lance COMMENT"
            + " 'docs' TBLPROPERTIES ('v.lance.type' = 'vector(4)', team = 'search',"
            + " data_storage_version = '2.1')");
    String statement = rows("SHOW CREATE TABLE cat.t").get(0);
    Schema schema = OtherClient.schema(pathOf("t"));
    sql("DROP TABLE cat.t", statement);
    assertThat(OtherClient.schema(pathOf("t"))).isEqualTo(schema);
    assertThat(snapshot(pathOf("t")).format()).isEqualTo(FileFormat.V2_1);
    assertThat(snapshot(pathOf("t")).properties())
        .isEqualTo(Map.of("team", "search", "comment", "docs"));
  }

  @Test
  void sqlWorksOnPathsWithNoConfiguration() {
    String table = "lance.`" + path("t") + "`";
    sql(
        "CREATE TABLE " + table + " USING lance AS SELECT 1 id",
        "INSERT INTO " + table + " VALUES (2)");
    assertThat(rows("SELECT * FROM " + table)).containsExactly("1", "2");
    assertFails("DROP TABLE " + table).contains("Add PURGE");
    sql("DROP TABLE " + table + " PURGE");
    assertThat(Path.of(path("t"))).doesNotExist();
  }

  @Test
  void aMetadataTableCannotBeChangedAndYieldsToARealTable() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1 id");
    for (String statement :
        List.of(
            "DROP TABLE cat.t.history",
            "ALTER TABLE cat.t.history RENAME TO x",
            "CREATE OR REPLACE TABLE cat.t.history (id INT) USING lance")) {
      assertFails(statement).contains("is part of another Lance table");
    }
    sql("CREATE NAMESPACE cat.t", "CREATE TABLE cat.t.history USING lance AS SELECT 'real' s");
    assertThat(rows("SELECT * FROM cat.t.history")).containsExactly("real");
    assertThat(rows("SELECT operation FROM cat.default.t.history")).containsExactly("create");
  }

  @Test
  void aNameCannotLeaveTheRoot() {
    assertFails("CREATE TABLE cat.default.`../escape` (id INT) USING lance")
        .contains("cannot name a Lance table");
    assertFails("CREATE NAMESPACE cat.`a$b`").contains("cannot name a Lance table or namespace");
    assertFails("CREATE TABLE cat.t (id INT) USING parquet").contains("Write USING lance");
    assertThat(dir).isEmptyDirectory();
  }
}
