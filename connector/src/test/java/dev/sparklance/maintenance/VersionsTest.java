package dev.sparklance.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tags, branches, restore and clone. */
class VersionsTest extends LanceTest {
  private static final String ROWS = "SELECT id, string(b) FROM ";

  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t (id INT, b BINARY) USING lance TBLPROPERTIES ('b.lance.type' = 'blob',"
            + " 'metadata.owner' = 'search')",
        "INSERT INTO cat.t SELECT id, binary(string(id)) FROM range(1, 4, 1, 1)",
        "DELETE FROM cat.t WHERE id = 3");
  }

  @Test
  void aTagNamesAVersionAndOutlivesACleanup() {
    assertThat(rows("CALL cat.system.create_tag('t', 'v1.0', 2)")).containsExactly("v1.0|main|2");
    sql(
        "ALTER TABLE cat.t DROP COLUMN b",
        "INSERT OVERWRITE cat.t VALUES (9)",
        "CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(rows(ROWS + "cat.t VERSION AS OF 'v1.0'")).containsExactly("1|1", "2|2", "3|3");
    assertThat(rows("SELECT name, version FROM cat.t.tags")).containsExactly("v1.0|2");
    sql("CALL cat.system.drop_tag('t', 'v1.0')", "CALL cat.system.cleanup('t', retain_last => 1)");
    assertFails("SELECT * FROM cat.t VERSION AS OF 2").contains("cleaned up");
  }

  @Test
  void aBranchTakesEveryChangeAndLeavesMainAlone() {
    sql(
        "CALL cat.system.create_branch('t', 'Dev')",
        "INSERT INTO cat.t.branch_dev VALUES (4, binary('4'))",
        "DELETE FROM cat.t.branch_dev WHERE id = 1");
    writer("SELECT 5 id, binary('5') b").option("branch", "Dev").mode("append").save(pathOf("t"));
    sql(
        "UPDATE cat.t.branch_dev SET id = 50 WHERE id = 5",
        "ALTER TABLE cat.t.branch_dev ADD COLUMN n INT DEFAULT 7",
        "CALL cat.system.create_tag('cat.t.branch_dev', 'tried')");
    assertThat(rows(ROWS + "cat.t")).containsExactly("1|1", "2|2");
    assertThat(version("t")).isEqualTo(3);
    sql(
        "INSERT OVERWRITE cat.t VALUES (9, NULL)",
        "CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(rows("SELECT id, string(b), n FROM cat.t.branch_dev"))
        .containsExactly("2|2|7", "4|4|7", "50|5|7");
    sql(
        "CALL cat.system.compact('cat.t.branch_dev')",
        "CALL cat.system.cleanup('cat.t.branch_dev', retain_last => 1)");
    assertThat(
            rows(
                spark
                    .read()
                    .format("lance")
                    .option("branch", "dev")
                    .load(pathOf("t"))
                    .select("id")))
        .containsExactly("2", "4", "50");
    assertThat(rows(spark.read().option("branch", "dev").table("cat.t").select("id")))
        .containsExactly("2", "4", "50");
    assertThat(rows("SELECT id, string(b), n FROM cat.t VERSION AS OF 'tried'"))
        .containsExactly("2|2|7", "4|4|7", "50|5|7");
    assertThat(rows("SELECT * FROM cat.t.branch_dev.metadata WHERE key = 'owner'"))
        .containsExactly("NULL|owner|search");
    assertThat(
            rows(
                "SELECT name, parent_branch, parent_version, year(created_at) = year(now()) FROM"
                    + " cat.t.branches"))
        .containsExactly("Dev|main|3|true");
    assertFails("CALL cat.system.drop_branch('t', 'dev')").contains("[tried] need the branch");
    assertFails("ALTER TABLE cat.t RENAME TO u").contains("has branches");
    assertFails("DROP TABLE cat.t.branch_dev").contains("part of another");
    sql("CALL cat.system.drop_tag('t', 'tried')", "CALL cat.system.drop_branch('t', 'dev')");
    assertThat(rows("SELECT * FROM cat.t.branches")).isEmpty();
    assertThat(rows("SELECT id FROM cat.t")).containsExactly("9");
  }

  @Test
  void theHistoryOfABranchOrACloneStartsWithItsCloning() {
    sql("CALL cat.system.create_branch('t', 'dev')", "CALL cat.system.clone('t', 'c')");
    for (String table : List.of("cat.t.branch_dev", "cat.c")) {
      sql("DELETE FROM " + table + " WHERE id = 1");
      assertThat(ordered("SELECT operation FROM " + table + ".history"))
          .startsWith("clone")
          .endsWith("delete");
    }
  }

  @Test
  void aNamespaceIsNotDroppedFromUnderAClone() {
    sql(
        "CREATE NAMESPACE cat.db",
        "CREATE TABLE cat.db.source USING lance AS SELECT 7 id",
        "CALL cat.system.clone('db.source', 'db.inside')",
        "CALL cat.system.clone('db.source', 'outside')",
        "CALL cat.system.clone('t', 'db.of_t')");
    assertFails("DROP NAMESPACE cat.db CASCADE")
        .contains("db.source", "while clones read its files");
    assertThat(rows("SELECT * FROM cat.outside UNION ALL SELECT * FROM cat.db.inside"))
        .containsExactly("7", "7");
    sql("DROP TABLE cat.outside", "DROP NAMESPACE cat.db CASCADE");
    assertThat(rows("SELECT name FROM cat.t.tags WHERE name LIKE 'clone-%'")).isEmpty();
  }

  @Test
  void aRestoreBringsBackRowsAndColumnsAsANewVersion() {
    sql("ALTER TABLE cat.t DROP COLUMN b");
    assertThat(rows("CALL cat.system.restore('t', 2)")).containsExactly("5|true|0");
    sql("INSERT INTO cat.t VALUES (4, NULL)");
    assertThat(rows(ROWS + "cat.t")).containsExactly("1|1", "2|2", "3|3", "4|NULL");
  }

  @Test
  void aPathOfAnyNameIsRestoredAndBranched() {
    String path = path("my é% #1");
    writer("SELECT 1 id").save(path);
    sql(
        "DELETE FROM lance.`%s`".formatted(path),
        "CALL lance.system.restore('%s', 1)".formatted(path),
        "CALL lance.system.create_branch('%s', 'b')".formatted(path),
        "INSERT INTO lance.`%s`.branch_b VALUES (2)".formatted(path));
    assertThat(rows("SELECT * FROM lance.`%s`.branch_b".formatted(path))).containsExactly("1", "2");
  }

  @Test
  void aCloneIsIndependentAndKeepsItsSourcesFiles() {
    sql(
        "CALL cat.system.clone('t', 'c', 2)",
        "CALL lance.system.clone('%s', '%s')".formatted(pathOf("t"), path("my copy")),
        "DELETE FROM cat.c WHERE id = 1",
        "INSERT OVERWRITE cat.t VALUES (9, NULL)",
        "CALL cat.system.cleanup('t', retain_last => 1)",
        "CALL cat.system.cleanup('c', retain_last => 1)");
    assertThat(rows(ROWS + "cat.c")).containsExactly("2|2", "3|3");
    assertThat(rows(load(path("my copy")).select("id"))).containsExactly("1", "2");
    assertFails("CALL cat.system.clone('t', 'c')").contains("ALREADY_EXISTS");
    sql(
        rows("SHOW CREATE TABLE cat.c").get(0).replaceFirst("cat\\S+", "cat.alike"),
        "DROP TABLE cat.alike");
    assertThat(rows("SELECT name FROM cat.t.tags")).hasSize(2);
    assertFails("DROP TABLE cat.t").contains("clones read its files");
    sql(
        "DROP TABLE cat.c",
        "DROP TABLE lance.`%s` PURGE".formatted(path("my copy")),
        "DROP TABLE cat.t");
    assertThat(rows("SHOW TABLES IN cat.default")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "CALL cat.system.create_tag('t', '12');read as a version number",
        "CALL cat.system.create_tag('t', '../x');cannot be named '../x'",
        "CALL cat.system.create_tag('t', 'x', 99);no version 99",
        "CALL cat.system.drop_tag('t', 'x');no version or tag 'x'",
        "CALL cat.system.create_branch('t', 'MAIN');already",
        "CALL cat.system.restore('t', 'x');no version or tag 'x'",
        "CALL cat.system.cleanup('t', retain_last => 0);retain_last cannot be 0",
        "CALL cat.system.compact('t', max_rows_per_file => -1);max_rows_per_file",
        "INSERT INTO cat.t.branch_x VALUES (1, NULL);no branch 'x'"
      })
  void badInputChangesNothing(String statement, String message) throws IOException {
    List<String> before = files(pathOf("t"));
    assertFails(statement).contains(message);
    assertThat(files(pathOf("t"))).isEqualTo(before);
  }

  @Test
  void aWriteToAnUnknownBranchCreatesNothing() {
    assertFails(() -> writer("SELECT 1 id").option("branch", "x").mode("append").save(pathOf("t")))
        .contains("no branch 'x'");
    assertThat(Path.of(pathOf("t"), "tree")).doesNotExist();
  }
}
