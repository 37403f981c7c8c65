package dev.sparklance.rowlevel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.statistics.StatisticsFixture;
import dev.sparklance.testing.Meanwhile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A MERGE on equal keys reads, and conflicts over, only the rows with its source's keys. */
class MergeByKeyTest extends StatisticsFixture {

  private static final String UPSERT =
      "WHEN MATCHED THEN UPDATE SET n = s.n WHEN NOT MATCHED THEN INSERT *";

  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, 0L n, concat('row ', id) note FROM range(0,"
            + " 300, 1, 1)");
  }

  private static String merge(String ids, String n, String clauses) {
    return "MERGE INTO cat.t t USING (SELECT id, %s n, 'new' note FROM %s) s ON t.id = s.id %s"
        .formatted(n, ids, clauses);
  }

  private void meanwhile(String statement) {
    SparkSession other = newSession();
    Meanwhile.register(
        spark,
        () -> {
          SparkSession.setActiveSession(other);
          other.sql(statement);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows", "columns"})
  void threeWritersOnDisjointKeysOfOneFragmentAllLand(String mode) {
    sql("ALTER TABLE cat.t SET TBLPROPERTIES (update_mode = '%s')".formatted(mode));
    List<CompletableFuture<Void>> writers =
        IntStream.range(0, 3)
            .mapToObj(
                writer -> {
                  SparkSession session = newSession();
                  return CompletableFuture.runAsync(
                      () -> {
                        SparkSession.setActiveSession(session);
                        for (int round = 1; round <= 4; round++) {
                          session.sql(
                              merge(
                                  "range(%d, %d, 3)".formatted(writer, 300 + 3 * round),
                                  round + "L",
                                  UPSERT));
                        }
                      },
                      task -> new Thread(task).start());
                })
            .toList();
    writers.forEach(CompletableFuture::join);
    assertThat(rows("SELECT count(*), count(DISTINCT id), sum(n) FROM cat.t"))
        .containsExactly("312|312|1248");
    assertThat(version("t")).isEqualTo(14);
  }

  @Test
  @Tag("slow")
  @Timeout(180)
  void aMillionRowsLandBesideASmallMergeEveryTwoSeconds() throws InterruptedException {
    sql("INSERT INTO cat.t SELECT id, 0, '' FROM range(300, 1800000, 1, 2)");
    SparkSession session = newSession();
    CompletableFuture<Void> large =
        CompletableFuture.runAsync(
            () -> {
              SparkSession.setActiveSession(session);
              session.sql(merge("range(0, 2000000, 2)", "1L", UPSERT));
            },
            task -> new Thread(task).start());
    int small = 0;
    while (!large.isDone()) {
      // Odd keys, in each of the large MERGE's fragments and past them.
      sql(merge("range(%d, 2000000, 200000)".formatted(1 + 2 * small++), "2L", UPSERT));
      Thread.sleep(2000);
    }
    large.join();
    assertThat(small).as("small MERGEs").isGreaterThan(1);
    assertThat(
            rows(
                "SELECT count(*), count(DISTINCT id), count_if(n = 1), count_if(n = 2) FROM cat.t"))
        .containsExactly("%d|%<d|1000000|%d".formatted(1_900_000 + small, 10 * small));
  }

  @ParameterizedTest
  @ValueSource(strings = {UPSERT, "WHEN NOT MATCHED THEN INSERT *"})
  void twoMergesNeverBothInsertAKey(String clauses) {
    meanwhile(merge("VALUES (500L) v(id)", "7L", clauses));
    assertFails(merge("range(499, 502)", "meanwhile(1)", clauses)).contains("ConflictException");
    meanwhile(merge("VALUES (600L) v(id)", "7L", clauses));
    sql(merge("range(601, 603)", "meanwhile(1)", clauses));
    assertThat(rows("SELECT id, n FROM cat.t WHERE id >= 300"))
        .containsExactly("500|7", "600|7", "601|1", "602|1");
  }

  @Test
  void aKeyCountsThoughNoClauseTakesItsRow() {
    String clause = "WHEN MATCHED AND t.n + s.n = 1 AND t.id < 6 THEN UPDATE SET n = 1";
    meanwhile("DELETE FROM cat.t WHERE id = 7");
    assertFails(merge("range(5, 9)", "meanwhile(1)", clause)).contains("ConflictException");
    meanwhile("DELETE FROM cat.t WHERE id = 9");
    sql(merge("range(5, 9)", "meanwhile(1)", clause));
    assertThat(rows("SELECT id FROM cat.t WHERE n = 1")).containsExactly("5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows", "columns"})
  void aRivalsRowsAreFoundWhereIdsAreNotAddresses(String mode) {
    sql(
        "CREATE TABLE cat.u USING lance TBLPROPERTIES (enable_stable_row_ids = true, update_mode = '%s') AS SELECT id, 0L n FROM range(0, 300, 1, 3)"
            .formatted(mode),
        "DELETE FROM cat.u WHERE id = 201");
    String merge =
        "MERGE INTO cat.u t USING (SELECT id, meanwhile(1) n FROM range(250, 253)) s ON t.id = s.id"
            + " WHEN MATCHED AND t.id + s.n = 251 THEN UPDATE SET n = 1";
    meanwhile("UPDATE cat.u SET n = 9 WHERE id = 252");
    assertFails(merge).contains("ConflictException");
    meanwhile("UPDATE cat.u SET n = 9 WHERE id = 253");
    sql(merge);
    assertThat(rows("SELECT id, n FROM cat.u WHERE n > 0"))
        .containsExactly("250|1", "252|9", "253|9");
  }

  @Test
  void aListOfValuesHasItsKeysNoted() {
    meanwhile("UPDATE cat.t SET n = 9 WHERE id = 2");
    assertFails(
            merge(
                "VALUES (1L), (2L) v(id)", "1L", "WHEN MATCHED THEN UPDATE SET n = meanwhile(t.n)"))
        .contains("ConflictException");
  }

  @Test
  void notMatchedBySourceReadsEveryRow() {
    meanwhile("UPDATE cat.t SET n = 9 WHERE id = 200");
    assertFails(
            merge(
                "range(5)",
                "meanwhile(1)",
                UPSERT + " WHEN NOT MATCHED BY SOURCE AND t.n > 5 THEN DELETE"))
        .contains("ConflictException");
  }

  @ParameterizedTest
  @ValueSource(strings = {"10m", "-1"})
  void theSourceSkipsFragmentsWhetherSmallOrLarge(String broadcastThreshold) throws IOException {
    sql(
        "INSERT INTO cat.t SELECT id, 0, '' FROM range(300, 600, 1, 3)",
        "SET spark.sql.autoBroadcastJoinThreshold=" + broadcastThreshold);
    // Any read of the first fragment would fail.
    Files.delete(
        Path.of(pathOf("t"), "data", snapshot(pathOf("t")).fragments().get(0).files().get(0)));
    sql(
        merge("range(350, 610, 2)", "1L", UPSERT),
        merge("range(605, 612)", "1L", "WHEN NOT MATCHED THEN INSERT *"),
        merge("range(0)", "1L", UPSERT));
    assertThat(rows("SELECT count(*), sum(n) FROM cat.t WHERE id >= 300"))
        .containsExactly("310|135");
  }
}
