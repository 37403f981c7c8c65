package dev.sparklance.rowlevel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.engine.ConflictException;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.Racers;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;

/** Each race is forced: the rival commits after the statement has read, and before it commits. */
@Tag("slow")
class IsolationTest extends LanceTest {
  private static final String UPDATE = "UPDATE cat.t SET n = n + 10 WHERE id = 1 AND $hook";
  private static final String UPDATE_OTHER = "UPDATE cat.t SET n = n + 100 WHERE id = 2 AND $hook";
  private static final String DELETE = "DELETE FROM cat.t WHERE id = 1 AND $hook";
  private static final String DELETE_REST = "DELETE FROM cat.t WHERE id <> 1 AND $hook";
  private static final String UPSERT =
      "MERGE INTO cat.t t USING (SELECT id, 5L n FROM range(42, 43) WHERE $hook) s ON t.id = s.id"
          + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
  private static final String INSERT_NEW =
      "MERGE INTO cat.t t USING (SELECT id, 6L n FROM range(42, 43) WHERE $hook) s ON t.id = s.id"
          + " WHEN NOT MATCHED THEN INSERT *";
  private static final String APPEND =
      "INSERT INTO cat.t SELECT id, 7 FROM range(1, 2) WHERE $hook";
  private static final String OVERWRITE =
      "INSERT OVERWRITE cat.t SELECT id, 8 FROM range(9, 10) WHERE $hook";
  private static final String REPLACE_WHERE =
      "INSERT INTO cat.t REPLACE WHERE id = 1 SELECT id, 9 FROM range(1, 2) WHERE $hook";

  @BeforeEach
  void twoFragments() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, 0L n FROM range(0, 3, 1, 1)",
        "INSERT INTO cat.t VALUES (3, 0)");
  }

  static Stream<Arguments> compatible() {
    return Stream.of(
        Arguments.of(UPDATE, UPDATE_OTHER, "0|0 1|10 2|100 3|0"),
        Arguments.of(DELETE, UPDATE_OTHER, "0|0 2|100 3|0"),
        Arguments.of(DELETE, DELETE_REST, ""),
        Arguments.of(UPDATE, DELETE_REST, "1|10"),
        Arguments.of(
            "DELETE FROM cat.t WHERE id % 2 = 0 AND $hook",
            "UPDATE cat.t SET n = 1 WHERE id % 2 = 1 AND $hook", "1|1 3|1"),
        Arguments.of(REPLACE_WHERE, UPDATE_OTHER, "0|0 1|9 2|100 3|0"),
        Arguments.of(UPDATE, APPEND, "0|0 1|10 1|7 2|0 3|0"),
        Arguments.of(OVERWRITE, APPEND, "1|7 9|8"));
  }

  @ParameterizedTest
  @MethodSource("compatible")
  void bothLandInEitherOrder(String one, String other, String outcome) {
    for (List<String> order : List.of(List.of(one, other), List.of(other, one))) {
      sql("INSERT OVERWRITE cat.t SELECT id, 0 FROM range(0, 4, 1, 1)");
      assertThat(race(order.get(0), () -> run(order.get(1)))).isNull();
      assertThat(String.join(" ", rows("SELECT * FROM cat.t"))).isEqualTo(outcome);
    }
  }

  static Stream<Arguments> conflicting() {
    return Stream.of(
        Arguments.of(UPDATE, UPDATE),
        Arguments.of(UPDATE, DELETE),
        Arguments.of(UPSERT, UPSERT),
        Arguments.of(UPSERT, INSERT_NEW),
        Arguments.of(INSERT_NEW, INSERT_NEW),
        Arguments.of(UPDATE, OVERWRITE),
        Arguments.of(UPDATE, REPLACE_WHERE),
        Arguments.of(OVERWRITE, OVERWRITE),
        // Each moves a row into what the other reads.
        Arguments.of(
            "UPDATE cat.t SET id = 2 WHERE id = 1 AND $hook",
            "UPDATE cat.t SET id = 1 WHERE id = 2 AND $hook"),
        // Each changes a row that the other reads in a subquery.
        Arguments.of(
            "DELETE FROM cat.t WHERE id = 1 AND $hook AND EXISTS (SELECT 1 FROM cat.t WHERE id ="
                + " 2)",
            "DELETE FROM cat.t WHERE id = 2 AND $hook AND EXISTS (SELECT 1 FROM cat.t WHERE id ="
                + " 1)"));
  }

  @ParameterizedTest
  @MethodSource("conflicting")
  void theLaterFailsInEitherOrder(String one, String other) {
    for (List<String> order : List.of(List.of(one, other), List.of(other, one))) {
      sql("INSERT OVERWRITE cat.t SELECT id, 0 FROM range(0, 4, 1, 1)");
      assertConflict(order.get(0), () -> run(order.get(1)), "a concurrent");
    }
  }

  @Test
  void aCompactionOfItsRowsConflicts() {
    assertConflict(UPDATE, () -> OtherClient.compact(pathOf("t")), "compaction");
  }

  @Test
  void aCompactionThatRemapsAnIndexDoesNotStopAnInsert() {
    OtherClient.index(pathOf("t"), "id", IndexType.BTREE);
    assertThat(race(INSERT_NEW, () -> OtherClient.compact(pathOf("t")))).isNull();
    assertThat(rows("SELECT n FROM cat.t WHERE id IN (1, 42)")).containsExactly("0", "6");
    assertThat(rows("SELECT operation FROM cat.t.history")).contains("rewrite");
  }

  @Test
  void anotherClientsCompactionOrAlterThatStartedFirstLosesNoChange() {
    OtherClient.change(
        pathOf("t"),
        stale -> {
          run(UPDATE);
          assertThatThrownBy(stale::compact).hasMessageContaining("conflict");
        });
    OtherClient.change(
        pathOf("t"),
        stale -> {
          run(DELETE);
          assertThatThrownBy(
                  () -> stale.addColumns(List.of(Field.nullable("c", ArrowType.Utf8.INSTANCE))))
              .hasMessageContaining("conflict");
        });
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("0|0", "2|0", "3|0");
  }

  @Test
  void aSchemaChangeConflicts() {
    assertConflict(
        UPDATE,
        () ->
            OtherClient.change(
                pathOf("t"),
                dataset ->
                    dataset.addColumns(List.of(Field.nullable("c", ArrowType.Utf8.INSTANCE)))),
        "schema");
  }

  @Test
  void aCleanupThatHidesADeleteDoesNotBringTheRowBack() {
    assertConflict(
        UPDATE,
        () -> {
          run(DELETE);
          run(UPDATE_OTHER);
          OtherClient.cleanUp(pathOf("t"));
        },
        "cleanup");
  }

  @Test
  void aCleanupOfOlderVersionsIsHarmless() {
    assertThat(race(UPDATE, () -> OtherClient.cleanUp(pathOf("t")))).isNull();
    assertThat(rows("SELECT n FROM cat.t WHERE id = 1")).containsExactly("10");
  }

  @ParameterizedTest
  @ValueSource(strings = {UPDATE, DELETE, UPSERT, OVERWRITE})
  void aDropAndRecreationAtTheSameVersionConflicts(String statement) {
    assertConflict(
        statement,
        () -> {
          sql("DROP TABLE cat.t");
          twoFragments();
        },
        "DROP");
  }

  @Test
  void anAppendThatALaterChangeMayHaveSeenCounts() {
    assertConflict(
        UPDATE,
        () -> {
          run(APPEND);
          sql("UPDATE cat.t SET n = (SELECT sum(n) FROM cat.t WHERE id = 1) WHERE id = 3");
        },
        "an append of rows that it would have read");
  }

  @Test
  void fourWritersThatRetryKeepTheSumAndTheKeys() throws InterruptedException {
    assertThat(
            Racers.race(
                4,
                writer -> {
                  Random random = new Random(writer);
                  for (int i = 0; i < 4; i++) {
                    int from = random.nextInt(4);
                    String transfer =
                        i % 2 == 0
                            ? "UPDATE cat.t SET n = n + IF(id = %d, -7, 7) WHERE id IN (%d, %d)"
                                .formatted(from, from, (from + 1) % 4)
                            : "MERGE INTO cat.t t USING (SELECT * FROM VALUES (%dL, -3L), (%dL, 3L) v(id, n)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = t.n + s.n WHEN NOT MATCHED THEN INSERT *"
                                .formatted(from, 10 + i);
                    Throwable failure;
                    do {
                      failure = catchThrowable(() -> sql(transfer));
                    } while (failure instanceof ConflictException);
                    assertThat(failure).isNull();
                  }
                }))
        .isEmpty();
    assertThat(
            rows("SELECT sum(n), count(*), count(DISTINCT id), sum(IF(id > 9, n, 0)) FROM cat.t"))
        .containsExactly("0|6|6|24");
    assertThat(version("t")).isEqualTo(18);
  }

  private void assertConflict(String statement, Runnable rival, String met) {
    AtomicReference<List<String>> afterRival = new AtomicReference<>();
    Throwable failure =
        race(
            statement,
            () -> {
              rival.run();
              afterRival.set(rows("SELECT * FROM cat.t"));
            });
    assertThat(ExceptionUtils.getRootCause(failure))
        .isInstanceOf(ConflictException.class)
        .hasMessageContainingAll("cat.default.t", met, "safe to run it again");
    assertThat(rows("SELECT * FROM cat.t")).isEqualTo(afterRival.get());
  }

  private Throwable race(String statement, Runnable rival) {
    Meanwhile.register(spark, rival);
    Throwable failure = catchThrowable(() -> sql(statement.replace("$hook", "meanwhile(id) >= 0")));
    Meanwhile.awaitRival();
    return failure;
  }

  private void run(String statement) {
    sql(statement.replace("$hook", "true"));
  }
}
