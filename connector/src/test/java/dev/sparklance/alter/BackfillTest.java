package dev.sparklance.alter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.table.IndexSegment;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;

/** add_columns, add_columns_from and update_columns_from, alone and in races. */
class BackfillTest extends LanceTest {
  private static final AtomicInteger CALLS = new AtomicInteger();

  @BeforeEach
  void threeRowsLeftOfFive() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (max_rows_per_file = 3) AS SELECT id, id * 10"
            + " n FROM range(0, 5, 1, 1)",
        "DELETE FROM cat.t WHERE id IN (0, 4)");
  }

  @Test
  void expressionsSeeTheOldRowAndRunOnce() {
    CALLS.set(0);
    spark
        .udf()
        .register(
            "embed",
            (UDF1<Long, float[]>) id -> new float[] {id, CALLS.incrementAndGet() * 0f},
            DataTypes.createArrayType(DataTypes.FloatType));
    List<String> before = snapshot(pathOf("t")).fragments().get(0).files();
    sql("CACHE TABLE cat.t");
    assertThat(
            rows(
                "CALL cat.system.add_columns('t', map('v', 'embed(id)', 'b', 'encode(string(n),"
                    + " \"utf-8\")', 'm', 'map(id, n)'), map('v', 'vector(2)', 'b', 'blob'))"))
        .containsExactly("3|true|3");
    assertThat(rows("SELECT id, v, string(b), m FROM cat.t"))
        .containsExactly("1|[1.0,0.0]|10|{1:10}", "2|[2.0,0.0]|20|{2:20}", "3|[3.0,0.0]|30|{3:30}");
    assertThat(CALLS).hasValue(3);
    assertThat(snapshot(pathOf("t")).fragments().get(0).files()).containsAll(before).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "_rowaddr"})
  void valuesAreJoinedByAKeyOrByAddress(String key) {
    sql(
        "CREATE TEMPORARY VIEW added AS SELECT %s, array(float(id)) v, CAST(string(id) AS BINARY) b FROM cat.t WHERE id = 2"
            .formatted(key),
        "CALL cat.system.add_columns_from(table => 't', source => 'added', key => '%s', types => map('b', 'blob'))"
            .formatted(key),
        "CREATE TEMPORARY VIEW changed AS SELECT %s, IF(id = 1, 7, NULL) N FROM cat.t WHERE id <> 2"
            .formatted(key),
        "CALL cat.system.update_columns_from('t', 'changed', '%s', 3)".formatted(key));
    assertThat(rows("SELECT * FROM cat.t"))
        .containsExactly("1|7|NULL|NULL", "2|20|[2.0]|0x32", "3|NULL|NULL|NULL");
    assertThat(version("t")).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "add_columns('t', map('x', 'NULL'));bare NULL",
        "add_columns('t', map('N', 'id'));already exists",
        "add_columns('t', map('a', 'id', 'b', 'a + 1'));UNRESOLVED_COLUMN",
        "add_columns('t', map('x', '1 div (id - 3)'));DIVIDE_BY_ZERO",
        "add_columns('t', map('x', 'explode(array(1, 2))'));one value for each row",
        "add_columns('t', map('x', 'id'), map('y', 'int8'));no such column",
        "add_columns_from('t', 'twice', 'id');repeats the key [id] = [99]",
        "update_columns_from('t', 'twice', 'id');no column 'x'",
        "add_columns_from('t', 'twice', 'nope');nope"
      })
  void badInputMakesNoVersion(String call, String message) {
    sql("CREATE TEMPORARY VIEW twice AS SELECT 99 id, id x FROM range(2)");
    assertFails("CALL cat.system." + call).contains(message);
    assertThat(version("t")).isEqualTo(2);
  }

  @Test
  void aBackfillKeepsItsWorkAndCatchesUpWithRacingWrites() {
    CALLS.set(0);
    spark
        .udf()
        .register(
            "counted",
            (UDF1<Long, Long>) n -> n + CALLS.incrementAndGet() * 0L,
            DataTypes.LongType);
    Meanwhile.register(
        spark,
        () -> sql("INSERT INTO cat.t VALUES (5, 50)", "UPDATE cat.t SET n = 21 WHERE id = 2"));
    sql("CALL cat.system.add_columns('t', map('twice', 'counted(meanwhile(n)) * 2'))");
    assertThat(rows("SELECT * FROM cat.t"))
        .containsExactly("1|10|20", "2|21|42", "3|30|60", "5|50|100");
    assertThat(CALLS).hasValue(5);
  }

  @Test
  void anUpdateOfColumnsOutlivesAnAppendButNotAnUpdate() {
    String view =
        "CREATE OR REPLACE TEMPORARY VIEW changed AS SELECT id, meanwhile(n) + 1 n FROM cat.t";
    Meanwhile.register(spark, () -> sql("INSERT INTO cat.t VALUES (5, 50)"));
    sql(view, "CALL cat.system.update_columns_from('t', 'changed', 'id')");
    Meanwhile.register(spark, () -> sql("UPDATE cat.t SET n = 0 WHERE id = 2"));
    sql(view);
    assertFails("CALL cat.system.update_columns_from('t', 'changed', 'id')")
        .contains("ConflictException", "concurrent update");
    assertFails("CALL cat.system.update_columns_from('t', 'changed', 'id', 3)")
        .contains("ConflictException");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1|11", "2|0", "3|31", "5|50");
  }

  @Test
  void writesThatStartedBeforeASchemaChangeConflict() {
    for (String write :
        List.of(
            "INSERT INTO cat.t (id, n) SELECT meanwhile(id), 0 FROM range(9, 10)",
            "CALL cat.system.add_columns('t', map('z', 'meanwhile(id)'))")) {
      Meanwhile.register(
          spark,
          () -> sql("ALTER TABLE cat.t ADD COLUMN c%d INT DEFAULT 1".formatted(version("t"))));
      assertFails(write).contains("ConflictException", "schema");
    }
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1|10|1|1", "2|20|1|1", "3|30|1|1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noIndexAnswersWithOldValues(boolean stable) {
    sql(
        "CREATE TABLE cat.u USING lance TBLPROPERTIES (enable_stable_row_ids = %s) AS SELECT id, id n, concat('word', id) text FROM range(10)"
            .formatted(stable));
    OtherClient.index(pathOf("u"), "n", IndexType.BTREE);
    OtherClient.index(pathOf("u"), "text", IndexType.INVERTED);
    sql(
        "CREATE TEMPORARY VIEW a AS SELECT 3 id, 33 n",
            "CREATE TEMPORARY VIEW b AS SELECT 3 id, 'moved' text",
        "CALL cat.system.update_columns_from('u', 'a', 'id')",
            "CALL cat.system.update_columns_from('u', 'b', 'id')");
    assertThat(rows("SELECT id, text FROM cat.u WHERE n IN (3, 4, 33)"))
        .containsExactly("3|moved", "4|word4");
    assertThat(rows("SELECT id FROM cat.u WHERE n = 3")).isEmpty();
    assertThat(snapshot(pathOf("u")).indexes())
        .extracting(IndexSegment::name)
        .doesNotContain("text_idx");
  }
}
