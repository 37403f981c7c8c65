package dev.sparklance.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.schema.Fields;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code save(path)} and {@code writeTo}. */
class SaveModesTest extends LanceTest {
  @ParameterizedTest
  @ValueSource(strings = {"errorifexists", "ignore", "append", "overwrite"})
  void everyModeCreatesAMissingTableInOneVersion(String mode) {
    writer("SELECT id, array(1F, 2F) v FROM range(2)")
        .option("v.lance.type", "vector(2)")
        .mode(mode)
        .save(path("t"));
    assertThat(rows(load(path("t")))).containsExactly("0|[1.0,2.0]", "1|[1.0,2.0]");
    assertThat(snapshot(path("t")).version()).isEqualTo(1);
    assertThat(OtherClient.schema(path("t")).findField("v").getType())
        .isEqualTo(new ArrowType.FixedSizeList(2));
  }

  @Test
  void eachModeTreatsAnExistingTableItsOwnWay() {
    writer("SELECT 1 a, 'x' b").save(path("t"));
    assertFails(() -> writer("SELECT 2 a, 'y' b").save(path("t"))).contains("already exists");
    writer("SELECT 2 a, 'y' b").mode("ignore").save(path("t"));
    writer("SELECT 'z' B, 3 A").mode("append").save(path("t"));
    assertThat(rows(load(path("t")))).containsExactly("1|x", "3|z");
    writer("SELECT 'w' b, 4 a").mode("overwrite").save(path("t"));
    assertThat(rows(load(path("t")))).containsExactly("4|w");
    assertThat(snapshot(path("t")).version()).isEqualTo(3);
  }

  @Test
  void anEmptyAppendMakesNoVersionAndAnEmptyOverwriteClears() {
    writer("SELECT id FROM range(0)").mode("append").save(path("t"));
    writer("SELECT id FROM range(2)").mode("append").save(path("t"));
    writer("SELECT id FROM range(0)").mode("append").save(path("t"));
    assertThat(snapshot(path("t")).version()).isEqualTo(2);
    writer("SELECT id FROM range(0)").mode("overwrite").save(path("t"));
    assertThat(rows(load(path("t")))).isEmpty();
  }

  @Test
  void overwriteKeepsAnotherClientsTypesAndMetadata() {
    OtherClient.create(
        path("t"),
        Map.of("owner", "node"),
        Fields.with(Fields.of("u", new ArrowType.Int(16, false), false), "unit", "ms"),
        Fields.of(
            "v",
            new ArrowType.FixedSizeList(2),
            true,
            Fields.of("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE), true)));
    Schema before = OtherClient.schema(path("t"));
    writer("SELECT 65535 u, array(1F, 2F) v").mode("overwrite").save(path("t"));
    assertThat(OtherClient.schema(path("t"))).isEqualTo(before);
    writer("SELECT 7 u, array(3F, 4F) v")
        .option("data_storage_version", "2.1")
        .mode("overwrite")
        .save(path("t"));
    assertThat(OtherClient.schema(path("t"))).isEqualTo(before);
    assertThat(rows(load(path("t")))).containsExactly("7|[3.0,4.0]");
  }

  @Test
  void onlyOverwriteSchemaReplacesTheSchema() {
    writer("SELECT 1 a").save(path("t"));
    assertFails(() -> writer("SELECT 'x' b").mode("overwrite").save(path("t"))).contains("`b`");
    assertFails(
            () ->
                writer("SELECT 'x' b")
                    .option("overwriteSchema", true)
                    .mode("append")
                    .save(path("t")))
        .contains("applies only to");
    writer("SELECT 'x' b").option("overwriteschema", "TRUE").mode("overwrite").save(path("t"));
    assertThat(load(path("t")).columns()).containsExactly("b");
    assertThat(rows(load(path("t")))).containsExactly("x");
  }

  @Test
  void writeToAndDynamicOverwriteWork() throws Exception {
    spark.range(2).writeTo("cat.t").using("lance").create();
    spark.range(2, 3).writeTo("cat.t").append();
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("0", "1", "2");
    sql(
        "SET spark.sql.sources.partitionOverwriteMode=dynamic",
        "INSERT OVERWRITE cat.t VALUES (7)");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("7");
    spark.sql("SELECT 'x' s").writeTo("cat.t").createOrReplace();
    spark.sql("SELECT 'y' s").write().mode("append").saveAsTable("cat.t");
    assertThat(rows("SELECT s FROM cat.t")).containsExactly("x", "y");
  }

  @Test
  void pathsAsPeopleTypeThemAreOneTable() {
    String plain = path("my data é%20#?/t 1");
    String relative = Path.of("").toAbsolutePath().relativize(Path.of(plain)).toString();
    for (String typed :
        List.of(plain, plain + "/", "file:" + plain, "FILE://" + plain + "//", relative)) {
      writer("SELECT 1 id").mode("append").save(typed);
    }
    assertThat(rows("SELECT count(*) FROM lance.`" + plain + "`")).containsExactly("5");
    assertThat(Path.of(plain, "_versions")).isDirectory();
  }

  @Test
  void theHistoryLetsAJobFindItsVersion() {
    sql("CREATE TABLE cat.t USING lance AS SELECT id FROM range(3)");
    writer("SELECT id FROM range(2)")
        .option("commit_label", "job 'x' 😀")
        .mode("append")
        .save(pathOf("t"));
    sql("INSERT OVERWRITE cat.t VALUES (1)", "TRUNCATE TABLE cat.t");
    String columns =
        "version, operation, rows_inserted, rows_deleted, total_rows, commit_attempts,"
            + " commit_label";
    assertThat(ordered("SELECT " + columns + " FROM cat.t.history"))
        .containsExactly(
            "1|create|3|0|3|1|NULL",
            "2|append|2|0|5|1|job 'x' 😀",
            "3|overwrite|1|5|1|1|NULL",
            "4|truncate|0|1|0|1|NULL");
    assertThat(
            spark
                .read()
                .format("lance")
                .option("metadata_table", "History")
                .load(pathOf("t"))
                .count())
        .isEqualTo(4);
  }

  @Test
  void deeplyNestedValuesRoundTrip() {
    String value = "1";
    for (int depth = 0; depth < 12; depth++) {
      value =
          List.of("array(%s, NULL)", "named_struct('f', %s)", "map('k', %s)")
              .get(depth % 3)
              .formatted(value);
    }
    writer("SELECT " + value + " deep").save(path("t"));
    assertThat(rows(load(path("t")))).isEqualTo(rows("SELECT " + value));
  }
}
