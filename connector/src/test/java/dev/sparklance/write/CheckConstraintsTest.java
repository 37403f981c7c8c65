package dev.sparklance.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import java.util.List;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every writer enforces a CHECK constraint, and a new one is checked against the stored rows. */
class CheckConstraintsTest extends LanceTest {
  private static final String BROKEN = "breaks the constraint ordered, CHECK (low <= high)";

  private static String adding(String name, String condition) {
    return "ALTER TABLE cat.t SET TBLPROPERTIES ('spark.constraint.%s' = \"%s\")"
        .formatted(name, condition);
  }

  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t TBLPROPERTIES ('spark.constraint.Ordered' = 'low <= high') AS SELECT"
            + " int(id) id, 1 low, 5 high FROM range(0, 4, 1, 2)");
  }

  @Test
  void noWriterGetsPastIt() throws Exception {
    String bad = "SELECT 1 id, 9 low, 5 high";
    sql("CREATE TABLE cat.source AS " + bad, "CREATE TEMPORARY VIEW lows AS SELECT 1 id, 9 low");
    for (String statement :
        List.of(
            "INSERT INTO cat.t " + bad,
            "INSERT OVERWRITE cat.t " + bad,
            "REPLACE TABLE cat.t AS " + bad,
            "UPDATE cat.t SET low = 9 WHERE id = 1",
            "MERGE INTO cat.t t USING lows s ON t.id = s.id WHEN MATCHED THEN UPDATE SET low ="
                + " s.low",
            "MERGE INTO cat.t t USING cat.source s ON t.id = s.id + 9 WHEN MATCHED THEN DELETE WHEN"
                + " NOT MATCHED THEN INSERT *",
            "CALL cat.system.update_columns_from('t', source => 'lows', key => 'id')")) {
      assertFails(statement).as(statement).contains("Lance table", "low = 9, high = 5", BROKEN);
    }
    sql("SET spark.lance.update_mode = columns");
    assertFails("UPDATE cat.t SET low = 9").contains(BROKEN);
    assertFails(() -> writer(bad).mode("append").save(pathOf("t"))).contains(BROKEN);
    assertFails(
            () ->
                writer(bad + ", 1 extra")
                    .option("mergeSchema", true)
                    .mode("append")
                    .save(pathOf("t")))
        .contains(BROKEN);
    assertFails(
            () ->
                spark
                    .readStream()
                    .table("cat.source")
                    .writeStream()
                    .trigger(Trigger.AvailableNow())
                    .option("checkpointLocation", path("checkpoint"))
                    .toTable("cat.t")
                    .awaitTermination())
        .contains(BROKEN);

    assertThat(version("t")).isEqualTo(1);
  }

  @Test
  void rowsThatMeetItOrMakeItNullAreWritten() {
    sql(
        "INSERT INTO cat.t VALUES (4, NULL, 0)",
        "UPDATE cat.t SET low = 5 WHERE id = 0",
        "DELETE FROM cat.t WHERE id IN (2, 3)",
        "CREATE TEMPORARY VIEW highs AS SELECT 1 id, 2 high",
        "CALL cat.system.update_columns_from('t', source => 'highs', key => 'id')",
        "CALL cat.system.compact('t')");

    assertThat(rows("TABLE cat.t")).containsExactly("0|5|5", "1|1|2", "4|NULL|0");
  }

  @Test
  void addingOneChecksTheStoredRows() {
    assertFails(adding("small", "id < 3")).contains("id = 3", "the constraint small");
    assertFails(adding("typo", "idd < 3")).contains("idd");
    assertFails(adding("dice", "rand() < 0.5")).contains("dice");
    assertThat(version("t")).isEqualTo(1);

    sql("DELETE FROM cat.t WHERE id = 3", adding("small", "id < 3"));
    assertFails("INSERT INTO cat.t VALUES (3, 1, 1)").contains("the constraint small");
    sql(
        "ALTER TABLE cat.t UNSET TBLPROPERTIES ('spark.constraint.SMALL')",
        "INSERT INTO cat.t VALUES (3, 1, 1)");
    assertThat(rows("SELECT count(*) FROM cat.t")).containsExactly("4");
  }

  @Test
  void aWriteThatBeganBeforeItConflicts() {
    Meanwhile.register(spark, () -> sql(adding("small", "id < 9")));

    assertFails("INSERT INTO cat.t SELECT meanwhile(10), 1, 1").contains("a new CHECK constraint");
    assertThat(rows("SELECT max(id) FROM cat.t")).containsExactly("3");
  }

  @Test
  void itsColumnsCannotGoButCanWiden() {
    assertFails("ALTER TABLE cat.t DROP COLUMN low").contains("ordered");
    assertFails("ALTER TABLE cat.t RENAME COLUMN low TO least").contains("ordered");

    sql("ALTER TABLE cat.t ALTER COLUMN low TYPE BIGINT");
    assertFails("INSERT INTO cat.t VALUES (1, 5000000000, 1)").contains(BROKEN);
  }
}
