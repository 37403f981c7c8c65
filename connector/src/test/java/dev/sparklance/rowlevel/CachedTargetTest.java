package dev.sparklance.rowlevel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write sees the rows of its table that Spark's cache of it lacks. */
class CachedTargetTest extends LanceTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "MERGE INTO cat.t t USING (SELECT id FROM range(1, 4)) s ON t.id = s.id WHEN NOT MATCHED"
            + " THEN INSERT *",
        "INSERT INTO cat.t SELECT id FROM range(1, 4) WHERE id NOT IN (SELECT id FROM cat.t)",
        "INSERT INTO cat.t SELECT max(id) + 1 FROM cat.t",
        "MERGE INTO cat.t t USING (SELECT max(id) + 1 id FROM cat.t) s ON t.id = s.id"
            + " WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *"
      })
  void aKeyWrittenThroughThePathIsNotRepeated(String statement) {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1L id", "CACHE TABLE cat.t");
    writer("SELECT 2L id").mode("append").save(pathOf("t"));
    assertThat(rows("SELECT * FROM cat.t")).as("the stale cache").containsExactly("1");

    sql(statement);

    assertThat(rows(load(pathOf("t")))).containsExactly("1", "2", "3");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "2", "3");
  }

  @Test
  void aCachedQueryOfTheTableIsWrittenAsItWasCached() throws Exception {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1L id");
    Dataset<Row> kept = spark.table("cat.t").selectExpr("id + 10 id").cache();
    assertThat(rows(kept)).containsExactly("11");
    writer("SELECT 2L id").mode("append").save(pathOf("t"));

    kept.writeTo("cat.t").append();

    assertThat(rows(load(pathOf("t")))).containsExactly("1", "11", "2");
  }
}
