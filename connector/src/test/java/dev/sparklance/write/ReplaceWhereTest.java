package dev.sparklance.write;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The option replaceWhere overwrites the rows that meet it, and no others. */
class ReplaceWhereTest extends LanceTest {
  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT * FROM VALUES (1L, 'a'), (2L, 'b'), (NULL, 'c')"
            + " AS x(day, s)");
  }

  private DataFrameWriter<Row> overwrite(String query, String condition) {
    return writer(query).mode("overwrite").option("replaceWhere", condition);
  }

  @Test
  void everyWriterReplacesOneDayInOneVersion() throws Throwable {
    String day = "day = 1";
    List<ThrowingCallable> writers =
        List.of(
            () -> overwrite("SELECT 1 day, '0' s", day).save(pathOf("t")),
            () -> overwrite("SELECT '1' s, 1 DAY", day).saveAsTable("cat.t"),
            () -> overwrite("SELECT 1, '2'", day).insertInto("cat.t"),
            () ->
                spark
                    .sql("SELECT 1 day, '3' s")
                    .writeTo("cat.t")
                    .option("replacewhere", day)
                    .createOrReplace(),
            () ->
                spark
                    .sql("SELECT 1 day, '4' s")
                    .writeTo("cat.t")
                    .option("replaceWhere", day)
                    .replace(),
            () ->
                spark
                    .sql("SELECT 1 day, '5' s")
                    .writeTo("cat.t")
                    .option("replaceWhere", day)
                    .overwritePartitions(),
            () ->
                sql(
                    "INSERT OVERWRITE cat.t WITH (replaceWhere = 'day = 1') SELECT day, '6' FROM"
                        + " cat.t WHERE day = 1"));
    for (int i = 0; i < writers.size(); i++) {
      writers.get(i).call();
      assertThat(rows("SELECT * FROM cat.t")).containsExactly("1|" + i, "2|b", "NULL|c");
      assertThat(version("t")).isEqualTo(i + 2);
    }
  }

  @Test
  void aTableInSparksOwnCatalogKeepsItsOtherRows() {
    String day = "day = 1";
    overwrite("SELECT 2 day, 'b' s", "day = 2").option("path", path("days")).saveAsTable("days");
    overwrite("SELECT 1 day, 'a' s", day).option("path", path("days")).saveAsTable("days");
    overwrite("SELECT 1, 'new'", day).insertInto("days");

    assertThat(rows("SELECT * FROM days")).containsExactly("1|new", "2|b");
    sql("DROP TABLE days");
  }

  @Test
  void theConditionMayUseAnyFunction() {
    overwrite(
            "SELECT 7 day, 'B' s",
            "reverse(lower(s)) BETWEEN 'b' AND 'bb' AND day < year(current_date())")
        .save(pathOf("t"));
    overwrite("SELECT 1 day, 'x' s WHERE false", "day IS NULL").save(pathOf("t"));

    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1|a", "7|B");
  }

  @Test
  void aRowOutsideTheConditionChangesNothing() {
    assertFails(
            () ->
                overwrite("SELECT id day, 'x' s FROM range(1, 3)", "day = 1").saveAsTable("cat.t"))
        .contains("day = 2", "outside the overwrite condition");
    assertFails(() -> overwrite("SELECT 2 day", "day = 1").save(path("new"))).contains("day = 2");
    assertFails(() -> overwrite("SELECT 2 day", "day = 1").saveAsTable("cat.u"))
        .contains("day = 2");

    assertThat(version("t")).isEqualTo(1);
    assertThat(Path.of(path("new"))).doesNotExist();
    overwrite("SELECT 1 day", "day = 1").saveAsTable("cat.u");
    assertThat(rows("SELECT * FROM cat.u")).containsExactly("1");
  }

  @Test
  void whatCannotBeDoneIsRefused() {
    String row = "SELECT 1 day, 'x' s";
    for (String bad :
        List.of(
            "",
            "dy = 1",
            "day",
            "rand() < 0.5",
            "day IN (SELECT id FROM range(2))",
            "max(day) = 1")) {
      assertFails(() -> overwrite(row, bad).save(pathOf("t")))
          .contains("replaceWhere cannot be \"" + bad + "\"");
    }
    assertFails(() -> overwrite(row, "day = 1").mode("append").save(pathOf("t")))
        .contains("only to an overwrite");
    assertFails(
            () -> overwrite(row, "day = 1").option("overwriteSchema", true).saveAsTable("cat.t"))
        .contains("Leave out overwriteSchema");
    assertFails(
            () ->
                spark
                    .sql(row)
                    .writeTo("cat.t")
                    .option("replaceWhere", "day = 1")
                    .overwrite(expr("s = 'x'")))
        .contains("Give one");
    assertFails("CREATE OR REPLACE TABLE cat.t OPTIONS (replaceWhere 'day = 1') AS " + row)
        .contains("cannot be among a table's OPTIONS");

    assertThat(version("t")).isEqualTo(1);
  }

  @Test
  void onlyAConcurrentChangeOfTheSameDayConflicts() {
    String slow = "SELECT meanwhile(id) day, 'x' s FROM range(1, 2)";
    Meanwhile.register(spark, () -> newSession().sql("UPDATE cat.t SET s = 'other' WHERE day = 2"));
    overwrite(slow, "day = 1").save(pathOf("t"));
    Meanwhile.register(spark, () -> newSession().sql("UPDATE cat.t SET s = 'same' WHERE day = 1"));
    assertFails(() -> overwrite(slow, "day = 1").save(pathOf("t"))).contains("ConflictException");

    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1|same", "2|other", "NULL|c");
  }
}
