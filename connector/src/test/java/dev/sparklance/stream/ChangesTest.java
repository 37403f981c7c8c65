package dev.sparklance.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangesTest extends LanceTest {
  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t (id BIGINT, n BIGINT)",
        "INSERT INTO cat.t SELECT id, id FROM range(0, 3, 1, 1)");
  }

  @Test
  void anUpdateIsADeleteAndAnInsert() {
    sql("UPDATE cat.t SET n = 7 WHERE id = 1", "DELETE FROM cat.t WHERE id = 2");
    OtherClient.compact(pathOf("t"));

    assertThat(rows("SELECT * EXCEPT (_commit_timestamp) FROM lance_changes('cat.t', 3)"))
        .containsExactly("1|1|3|delete", "1|7|3|insert", "2|2|4|delete");
    assertThat(
            rows(
                "SELECT count(*) FROM lance_changes('%s', to_version => 3, from_version => 1)"
                    .formatted(pathOf("t"))))
        .containsExactly("5");
  }

  @Test
  void aBackfillChangesOnlyTheRowsThatGetOtherValues() {
    sql(
        "ALTER TABLE cat.t ADD COLUMN empty STRING",
        "CALL cat.system.add_columns(table => 't', columns => map('odd', 'if(id = 1, id, NULL)'))");

    assertThat(rows("SELECT id, odd IS NULL, _change_type FROM lance_changes('cat.t', 3, 4)"))
        .containsExactly("1|false|insert", "1|true|delete");
    assertThat(rows("SELECT id FROM lance_changes('cat.t', 3, 4)")).containsExactly("1", "1");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 20, 1200})
  void findsDeletedRowsAllOverALargeFragment(int every) {
    sql(
        "CREATE TABLE cat.large AS SELECT id, string(id) s FROM range(0, 2500, 1, 1)",
        "DELETE FROM cat.large WHERE id % " + every + " = 1");

    assertThat(
            rows(
                "SELECT * EXCEPT (_commit_version, _change_type, _commit_timestamp) FROM"
                    + " lance_changes('cat.large', 2)"))
        .isEqualTo(rows("SELECT id, string(id) FROM range(1, 2500, " + every + ")"));
  }

  @Test
  void findsManyDeletedRowsAndTheirBlobs() {
    sql(
        "CREATE TABLE cat.b (id BIGINT, b BINARY) TBLPROPERTIES ('b.lance.type' = 'blob')",
        "INSERT INTO cat.b SELECT id, CAST(CAST(id AS STRING) AS BINARY) FROM range(0, 4000, 1, 1)",
        "DELETE FROM cat.b WHERE id % 2 = 0",
        "DELETE FROM cat.b WHERE id = 7");

    assertThat(
            rows(
                "SELECT _commit_version, count(*), sum(CAST(CAST(b AS STRING) AS INT)) FROM"
                    + " lance_changes('cat.b', 3, 4) GROUP BY 1"))
        .containsExactly("3|2000|3998000", "4|1|7");
  }

  @Test
  void refusesBadArguments() {
    assertFails("SELECT * FROM lance_changes('cat.t', 1, 9)").contains("no version 9");
    assertFails("SELECT * FROM lance_changes('cat.t', 2, 1)")
        .contains("from_version 2 is after to_version 1");
    assertFails("SELECT * FROM lance_changes('cat.t', 'nope')")
        .contains("no version or tag 'nope'");
    assertFails("SELECT * FROM lance_changes('cat.t', NULL)")
        .contains("not NULL for 'from_version'");
    assertFails("SELECT * FROM lance_changes('cat.t')")
        .contains("needs a table and a first version");
    assertFails("SELECT * FROM lance_changes('cat.t', since => 1)").contains("no argument 'since'");
    OtherClient.cleanUp(pathOf("t"));
    assertFails("SELECT * FROM lance_changes('cat.t', 2, 2)")
        .contains("version 1 has been cleaned up");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aReplayFromAnyVersionRebuildsTheTable(long seed) {
    Random random = new Random(seed);
    List<Integer> kinds = new ArrayList<>(IntStream.range(0, 16).boxed().toList());
    Collections.shuffle(kinds, random);
    kinds.forEach(kind -> change(kind, random));
    StructType columns = spark.table("cat.t").schema().asNullable();
    List<String> rebuilt = new ArrayList<>();
    List<String> changes =
        ordered(
            "SELECT * EXCEPT (_commit_timestamp) FROM lance_changes('cat.t', 1) ORDER BY"
                + " _commit_version, _change_type");

    for (long version = 1; version <= version("t"); version++) {
      for (String change : changes) {
        String row = change.replaceFirst("\\|\\d+\\|\\w+$", "");
        if (change.endsWith("|" + version + "|insert")) {
          rebuilt.add(row);
        } else if (change.endsWith("|" + version + "|delete")) {
          assertThat(rebuilt.remove(row)).as(change).isTrue();
        }
      }
      assertThat(rebuilt)
          .as("version " + version)
          .containsExactlyInAnyOrderElementsOf(
              rows(spark.sql("SELECT * FROM cat.t VERSION AS OF " + version).to(columns)));
    }
    long from = 1 + random.nextLong(version("t"));
    assertThat(
            rows(
                "SELECT * EXCEPT (_commit_timestamp) FROM lance_changes('cat.t', %d)"
                    .formatted(from)))
        .containsExactlyInAnyOrderElementsOf(
            changes.stream()
                .filter(
                    change ->
                        Long.parseLong(change.replaceFirst(".*\\|(\\d+)\\|\\w+$", "$1")) >= from)
                .toList());
  }

  private void change(int kind, Random random) {
    int some = random.nextInt(3);
    String fresh =
        "SELECT id, id %% 5 AS n FROM range(%d, %d, 1, 2)".formatted(kind * 100, kind * 100 + 12);
    String[] names = spark.table("cat.t").columns();
    switch (kind) {
      case 0, 1 -> sql("DELETE FROM cat.t WHERE id % 3 = " + some);
      case 2, 3 -> sql("UPDATE cat.t SET n = n + 1 WHERE id % 3 = " + some);
      case 4 -> sql("INSERT OVERWRITE cat.t (id, n) " + fresh);
      case 5 -> OtherClient.compact(pathOf("t"));
      case 6, 7 ->
          sql(
              "CALL cat.system.add_columns(table => 't', columns => map('c%d', 'nullif(id %% 3, 0)'))"
                  .formatted(kind));
      case 8 -> {
        long past = 1 + random.nextLong(version("t"));
        OtherClient.change(
            pathOf("t"),
            dataset -> {
              try (var old = dataset.checkoutVersion(past)) {
                old.restore();
              }
            });
      }
      case 9 ->
          sql(
              "CREATE OR REPLACE TEMP VIEW s AS SELECT id, -id AS n FROM cat.t VERSION AS OF %d WHERE id %% 3 = %d"
                  .formatted(version("t"), some),
              "CALL cat.system.update_columns_from(table => 't', source => 's', key => 'id')");
      case 10 ->
          sql(
              names.length > 2
                  ? "ALTER TABLE cat.t RENAME COLUMN %s TO renamed".formatted(names[2])
                  : "ALTER TABLE cat.t ADD COLUMN added STRING");
      case 11 -> sql("REPLACE TABLE cat.t AS " + fresh);
      default -> sql("INSERT INTO cat.t (id, n) " + fresh);
    }
  }
}
