package dev.sparklance.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CREATE TABLE LIKE in Spark's own catalog, with and without our extension. */
class CreateTableLikeTest extends LanceTest {
  @AfterEach
  void dropTables() {
    for (String table : new String[] {"model", "twin", "plain", "back"}) {
      sql("DROP TABLE IF EXISTS " + table);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theNewTableIsEmptyAndHasTheSameColumns(boolean extended) {
    if (extended) {
      spark.conf().set("spark.sql.catalog.spark_catalog", LanceSessionCatalog.class.getName());
    }
    sql(
        """
        CREATE TABLE model (id INT NOT NULL COMMENT 'it\\'s', `a b` VARCHAR(3), v ARRAY<FLOAT>)
        USING lance TBLPROPERTIES ('v.lance.type' = 'vector(1)')
        """,
        "INSERT INTO model VALUES (1, 'a', array(1))",
        "CREATE TABLE twin LIKE model",
        "INSERT INTO twin VALUES (2, 'b', array(2))",
        "CREATE TABLE IF NOT EXISTS twin LIKE model");

    assertThat(rows("SELECT id FROM twin")).containsExactly("2");
    assertThat(spark.table("twin").schema()).isEqualTo(spark.table("model").schema());
    assertFails("CREATE TABLE twin LIKE model").contains("ALREADY_EXISTS");

    sql(
        "CREATE TABLE plain (n BIGINT) USING parquet",
        "CREATE TABLE back LIKE plain USING lance LOCATION '%s' TBLPROPERTIES (team = 'a')"
            .formatted(path("my back")));
    assertThat(load(path("my back")).columns()).containsExactly("n");
    assertThat(snapshot(path("my back")).properties()).containsEntry("team", "a");
  }
}
