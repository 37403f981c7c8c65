package dev.sparklance.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.Racers;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers that race each other, fail, or are retried. */
class WriteRacesTest extends LanceTest {
  @Test
  void racingAppendsAllLandEvenOnANewPath() throws InterruptedException {
    assertThat(
            Racers.race(
                6,
                racer -> {
                  for (int i = 0; i < 4; i++) {
                    writer("SELECT %d id".formatted(racer * 4 + i)).mode("append").save(path("t"));
                  }
                }))
        .isEmpty();
    assertThat(rows(load(path("t")).selectExpr("count(id)", "count(DISTINCT id)")))
        .containsExactly("24|24");
    assertThat(snapshot(path("t")).version()).isEqualTo(24);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cat.t", "cat.db.t"})
  void ofRacingCreatesExactlyOneLands(String name) throws InterruptedException {
    sql("CREATE NAMESPACE cat.db");
    List<Throwable> failures =
        Racers.race(
            4,
            racer ->
                sql("CREATE TABLE %s USING lance AS SELECT %d c%d".formatted(name, racer, racer)));
    assertThat(failures)
        .hasSize(3)
        .allMatch(failure -> failure.getMessage().contains("already exists"));
    assertThat(spark.table(name).columns())
        .containsExactly("c" + rows("SELECT * FROM " + name).get(0));
    assertThat(rows("SELECT version FROM " + name + ".history")).containsExactly("1");
  }

  @Test
  void aCreateThatLosesLeavesNoFiles() throws IOException {
    Meanwhile.register(spark, () -> writer("SELECT 'winner' s").save(path("t")));
    assertFails(() -> writer("SELECT meanwhile(id) id FROM range(1)").save(path("t")))
        .contains("already exists");
    assertThat(rows(load(path("t")))).containsExactly("winner");
    assertThat(files(path("t/data"))).hasSize(1);
  }

  @Test
  void anOverwriteKeepsARacingAppend() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1L id");
    Meanwhile.register(spark, () -> sql("INSERT INTO cat.t VALUES (2)"));
    sql("INSERT OVERWRITE cat.t SELECT meanwhile(id) FROM range(3, 4)");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("2", "3");
  }

  @Test
  void aReplaceDoesNotDiscardARacingAppend() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1L id");
    Meanwhile.register(spark, () -> sql("INSERT INTO cat.t VALUES (2)"));
    assertFails("REPLACE TABLE cat.t USING lance AS SELECT meanwhile(id) other FROM cat.t")
        .contains("ConflictException", "concurrent append");
    assertThat(rows("SELECT id FROM cat.t")).containsExactly("1", "2");
  }

  @Test
  void anAppendConflictsWithASchemaChangeOrARecreation() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1L id, 'a' s");
    Meanwhile.register(
        spark, () -> OtherClient.change(pathOf("t"), dataset -> dataset.dropColumns(List.of("s"))));
    assertFails("INSERT INTO cat.t SELECT meanwhile(id), 'b' FROM range(1)")
        .contains("ConflictException", "schema");
    Meanwhile.register(
        spark,
        () ->
            sql(
                "DROP TABLE cat.t",
                "CREATE TABLE cat.t USING lance AS SELECT 5L id",
                "INSERT INTO cat.t VALUES (6)"));
    assertFails("INSERT INTO cat.t SELECT meanwhile(id) FROM range(1)")
        .contains("ConflictException", "re-creation");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("5", "6");
  }

  @Test
  void anAppendOutlivesACleanupOfTheVersionItStartedFrom() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1L id");
    Meanwhile.register(
        spark,
        () -> {
          sql("INSERT INTO cat.t VALUES (2)", "INSERT INTO cat.t VALUES (3)");
          OtherClient.cleanUp(pathOf("t"));
        });
    sql("INSERT INTO cat.t SELECT meanwhile(id) FROM range(4, 5)");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "2", "3", "4");
  }

  @Test
  void aRetriedTaskAddsItsRowsOnce() throws IOException {
    spark
        .udf()
        .register(
            "flaky",
            (UDF1<Long, Long>)
                id -> {
                  if (id == 45_000 && TaskContext.get().attemptNumber() == 0) {
                    throw new IllegalStateException("first attempt");
                  }
                  return id;
                },
            DataTypes.LongType);
    writer("SELECT flaky(id) id FROM range(0, 50000, 1, 1)")
        .option("max_rows_per_file", 20_000)
        .save(path("t"));
    assertThat(rows(load(path("t")).selectExpr("count(id)", "count(DISTINCT id)")))
        .containsExactly("50000|50000");
    assertThat(files(path("t/data"))).hasSize(3);
  }

  @Test
  void filesThatTheDriverCannotSeeAreNotCommitted() {
    sql("CREATE TABLE cat.t (id BIGINT) USING lance TBLPROPERTIES (max_rows_per_file = 1)");
    File data = new File(pathOf("t"), "data");
    Meanwhile.register(
        spark,
        () -> {
          while (Stream.ofNullable(data.listFiles())
              .flatMap(Arrays::stream)
              .noneMatch(file -> file.getName().endsWith(".lance") && file.delete())) {
            Thread.onSpinWait();
          }
        });
    assertFails("INSERT INTO cat.t SELECT IF(id = 1, meanwhile(id), id) FROM range(0, 2, 1, 1)")
        .contains("the driver cannot see", "object store");
    assertThat(version("t")).isEqualTo(1);
  }
}
