package dev.sparklance.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code USING lance} in Spark's own catalog, with and without our extension. */
class SessionCatalogTest extends LanceTest {
  @AfterEach
  void dropTables() {
    sql("DROP TABLE IF EXISTS t", "DROP TABLE IF EXISTS u");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tablesAreCreatedChangedAndDropped(boolean extended) {
    extend(extended);
    sql(
        "CREATE TABLE t (id INT, v ARRAY<FLOAT>) USING lance TBLPROPERTIES ('v.lance.type' ="
            + " 'vector(1)', version = 'of my own')");
    assertThat(rows("SELECT * FROM t")).isEmpty();
    sql(
        "INSERT INTO t VALUES (1, array(1)), (2, NULL)",
        "UPDATE t SET id = 3 WHERE id = 2",
        "CREATE TABLE u USING lance LOCATION '" + path("my u") + "' AS SELECT id FROM t",
        "DROP TABLE u");
    assertFails("INSERT INTO t VALUES (4, array(1, 2))").contains("exactly 1 values");
    sql("CREATE TABLE u USING lance LOCATION '" + path("my u") + "'", "DELETE FROM u WHERE id = 1");
    assertThat(rows(load(path("my u")))).containsExactly("3");
    assertFails(
            "CREATE TABLE failed USING lance AS SELECT raise_error(string(id)) IS NULL b FROM"
                + " range(1)")
        .contains("USER_RAISED");
    assertThat(spark.catalog().tableExists("failed")).isFalse();
  }

  @Test
  void withoutTheExtensionAnAlterIsRefused() {
    sql("CREATE TABLE t USING lance LOCATION '" + path("t") + "' AS SELECT 1 id");
    assertFails("ALTER TABLE t ADD COLUMN x INT").contains("LanceSessionCatalog");
    sql("ALTER TABLE lance.`" + path("t") + "` ADD COLUMN x INT DEFAULT 5");
    assertThat(rows("SELECT * FROM t")).containsExactly("1|5");
  }

  @Test
  void theExtensionGivesEveryFeatureAndLeavesOtherTablesAlone() throws Exception {
    extend(true);
    sql(
        "CREATE TABLE t USING lance AS SELECT 1 id, 'a' s",
        "ALTER TABLE t RENAME COLUMN s TO body",
        "CALL lance.system.add_columns('t', map('n', 'id + 1'))",
        "ALTER TABLE t DROP COLUMN id",
        "CREATE TABLE u USING parquet AS SELECT * FROM t");
    assertThat(
            spark
                .sessionState()
                .catalog()
                .getTableMetadata(new TableIdentifier("t"))
                .schema()
                .fieldNames())
        .containsExactly("body", "n");
    assertThat(rows("SELECT * FROM u")).containsExactly("a|2");
    sql("REPLACE TABLE t USING lance AS SELECT n FROM t");
    assertThat(rows("SELECT * FROM t VERSION AS OF 1")).containsExactly("1|a");
    assertThat(ordered("SELECT operation FROM default.t.history"))
        .containsExactly("create", "alter", "add_columns", "alter", "replace");
  }

  private void extend(boolean extended) {
    if (extended) {
      spark.conf().set("spark.sql.catalog.spark_catalog", LanceSessionCatalog.class.getName());
    }
  }
}
