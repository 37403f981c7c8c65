package dev.sparklance.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.lance.index.IndexType;
import org.lance.ipc.ScanOptions;

/** Every Lance type, and every type of Spark's own. */
class TypesTest extends LanceTest {
  private static final String NODE_TABLES =
      "scalars decimals nested names history indexed unsigned_half temporal decimals_wide"
          + " large_list vectors dictionary json blobs hazards/nested_json";

  static Stream<String> nodeTables() {
    return Arrays.stream(NODE_TABLES.split(" "));
  }

  @ParameterizedTest
  @MethodSource("nodeTables")
  void anotherClientsTableSurvivesEveryWrite(String name) throws IOException {
    NodeTables.copy(name, pathOf("t"));
    Schema schema = OtherClient.schema(pathOf("t"));
    // An UPDATE keeps even the digits that Spark cannot show.
    sql(
        "UPDATE cat.t SET id = id + 1000",
        "MERGE INTO cat.t t USING (SELECT id FROM range(1000, 2000)) s ON t.id = s.id WHEN MATCHED"
            + " THEN UPDATE SET id = t.id - 1000");
    sql(
        "SET spark.lance.nanos=string",
        "INSERT INTO cat.t SELECT * FROM cat.t",
        "INSERT OVERWRITE cat.t SELECT * FROM cat.t WHERE _fragid = (SELECT max(_fragid) FROM"
            + " cat.t)");
    assertThat(
            ordered(
                "SELECT operation FROM cat.t.history WHERE version"
                    + " > "
                    + snapshot(NodeTables.path(name)).version()))
        .containsExactly("update", "merge", "append", "overwrite");
    assertThat(OtherClient.schema(pathOf("t"))).isEqualTo(schema);
    NodeTables.assertRows(
        spark.table("cat.t"),
        snapshot(pathOf("t")).schema(),
        NodeTables.expected(name).get("rows"));
  }

  @ParameterizedTest
  @MethodSource("nodeTables")
  void sparkCanCreateTheSameTable(String name) throws IOException {
    NodeTables.copy(name, pathOf("t"));
    sql("SET spark.lance.nanos=string", "CREATE TABLE cat.copy USING lance AS SELECT * FROM cat.t");
    sql(rows("SHOW CREATE TABLE cat.t").get(0).replaceFirst("cat\\S+", "cat.shown"));
    List<TypeSpec> types = typesOf("t");
    assertThat(typesOf("copy")).isEqualTo(types);
    assertThat(typesOf("shown")).isEqualTo(types);
    NodeTables.assertRows(
        spark.table("cat.copy"),
        snapshot(pathOf("copy")).schema(),
        NodeTables.expected(name).get("rows"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      value = {
        "uint16;65535;65535",
        "int32;7L;7",
        "uint64;18446744073709551615BD;18446744073709551615",
        "float16;0.1F;0.099975586",
        "large_binary;X'00FF';0x00FF",
        "fixed_binary(2);X'00FF';0x00FF",
        "date64;DATE'1969-12-31';1969-12-31",
        "decimal128(5, -2);1200BD;1200",
        "decimal256(60,"
            + " 2);'-1234567890123456789012345678901234567890.10';-1234567890123456789012345678901234567890.10",
        "time32(ms);'23:59:59.5';23:59:59.5",
        "duration(s);INTERVAL '-2' SECONDS + INTERVAL '0' DAYS;PT-2S",
        "timestamp(ms, asia/tokyo);TIMESTAMP'1969-12-31 23:59:59.999';1969-12-31 23:59:59.999",
        "timestamp(ns, +0530);TIMESTAMP'2024-01-01 00:00:00.000001';2024-01-01 00:00:00.000001",
        "dictionary(string, uint32);'red';red",
        "dictionary(int64);5L;5",
        "json;'{\"b\": [1, -300, 0.5, null, true], \"a\":"
            + " \"é\"}';{\"a\":\"é\",\"b\":[1,-300,0.5,null,true]}",
        "vector(2, int8);array(1, -1);[1,-1]",
        "vector(2, float16);array(1F, NULL);[1.0,NULL]",
        "vector(2);array(0.1D, 0.2D);[0.1,0.2]",
        "multivector(2);array(array(1F, 2F), array(3F, 4F));[[1.0,2.0],[3.0,4.0]]",
        "large_list(uint8);array(255);[255]",
        "map(large_string, uint8);map('k', 255);{k:255}"
      })
  void aDeclaredTypeWorksAtEveryDepth(String type, String value, String shown) {
    writer(
            "SELECT id, c, named_struct('f', c) s, array(c) a, map(1, c) m FROM (SELECT id, IF(id = 1, %s, NULL) c FROM range(3))"
                .formatted(value))
        .options(
            Map.of(
                "c.lance.type",
                type,
                "s.f.lance.type",
                type,
                "a.element.lance.type",
                type,
                "M.value.lance.type",
                type))
        .save(pathOf("t"));
    sql("UPDATE cat.t SET id = id * 10", "UPDATE cat.t SET c = s.f, a = array(m[1]) WHERE id = 10");
    assertThat(rows("SELECT id, c, s.f, a[0], m[1] FROM cat.t WHERE c IS NOT NULL"))
        .containsExactly("10" + ("|" + shown).repeat(4));
    assertThat(rows("SELECT id FROM cat.t WHERE s.f IS NULL")).containsExactly("0", "20");
    assertThat(typesOf("t"))
        .filteredOn(stored -> stored.equals(typesOf("t").get(1)))
        .hasSizeGreaterThanOrEqualTo(4);
    assertThat(typesOf("t").get(1).word()).isEqualTo(TypeSpec.parse(type).word());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      value = {
        "uint8;256;256: it is out of range",
        "uint64;-1;-1: it is out of range",
        "int32;3000000000;3000000000: it is out of range",
        "float16;70000F;70000.0: it is out of range",
        "fixed_binary(2);X'00';X'00': it has 1 bytes",
        "decimal128(5, -2);1250BD;1250: it has digits",
        "decimal256(60, 2);'1.234';1.234: it has digits",
        "decimal256(60, 2);'1e999999999';1E+999999999: it has digits",
        "time32(s);'12:00:00.5';'12:00:00.5': its unit",
        "time64(us);'noon';'noon': it is not of that type",
        "timestamp(s, UTC);TIMESTAMP'2024-01-01 00:00:00.5';2024-01-01 00:00:00.5Z: its unit",
        "timestamp(ns, UTC);TIMESTAMP'9999-01-01';9999-01-01 00:00:00Z: its unit",
        "multivector(2);array(array(1F));length 1",
        "json;'{\"a\": }';not valid JSON",
        "json;'';not valid JSON",
        "json;'1 2';not valid JSON",
        "json;'{\"a\": 1, \"a\": 2}';Duplicate field",
        "json;'[1e400]';would change 1E+400",
        "json;'12345678901234567890123';would change 12345678901234567890123"
      })
  void aValueThatDoesNotFitIsRefused(String type, String value, String message) {
    assertFails(() -> writer("SELECT " + value + " c").option("c.lance.type", type).save(path("t")))
        .contains(path("t"), "column 'c", message);
    assertThat(Path.of(path("t"))).doesNotExist();
  }

  @Test
  void aMapFromAFileCannotRepeatAKey() {
    MapData repeated =
        new ArrayBasedMapData(
            new GenericArrayData(new int[] {7, 7}), new GenericArrayData(new int[] {1, 2}));
    Dataset<Row> frame =
        spark
            .range(1)
            .select(
                ExpressionUtils.column(new Literal(repeated, DataType.fromDDL("MAP<INT, INT>")))
                    .as("m"));
    assertFails(() -> frame.write().format("lance").save(path("t")))
        .contains("column 'm'", "duplicate key 7");
  }

  @Test
  void dictionariesHoldMoreValuesThanTheirKeysTellApart() {
    String query =
        "SELECT id, IF(id %% 9 = 0, NULL, concat('v', id * 7 %% %d)) d FROM range(0, 100000, 1, 1)";
    writer(query.formatted(127)).option("d.lance.type", "dictionary(string, int8)").save(path("t"));
    assertThat(load(path("t")).exceptAll(spark.sql(query.formatted(127))).count()).isZero();
    OtherClient.index(path("t"), "d", IndexType.BITMAP);
    assertThat(rows(load(path("t")).where("d = 'v7' AND id < 200")))
        .containsExactly("128|v7", "1|v7");
    Dataset<Row> many = spark.sql(query.formatted(1000)).where("id < 2000");
    many.write().format("lance").mode("overwrite").save(path("t"));
    assertThat(rows(load(path("t")))).isEqualTo(rows(many));
  }

  @Test
  void digitsBelowAMicrosecondAreNeverDroppedUnasked() {
    String path = NodeTables.path("temporal");
    assertFails(() -> load(path).select("ts_ns").where("id = 3").collect())
        .contains("column 'ts_ns'", "2023-11-14 22:13:20.123456789", "nanos=string");
    Dataset<Row> truncated = spark.read().format("lance").option("nanos", "truncate").load(path);
    assertThat(
            rows(
                truncated
                    .where("ts_ns = TIMESTAMP_NTZ'2023-11-14 22:13:20.123456'")
                    .select("id", "ts_ns")))
        .containsExactly("3|2023-11-14 22:13:20.123456");
    sql("SET spark.lance.nanos=truncate");
    assertFails(() -> load(path)).contains("one call only");
  }

  @Test
  void sqlNullIsNotJsonNull() {
    sql(
        "CREATE TABLE cat.t (j STRING) USING lance TBLPROPERTIES ('j.lance.type' = 'json')",
        "INSERT INTO cat.t VALUES ('null'), (NULL), ('18446744073709551615')");
    assertThat(rows("SELECT j, j IS NULL FROM cat.t"))
        .containsExactly("18446744073709551615|false", "NULL|true", "null|false");
    sql("INSERT INTO cat.t VALUES ('{\"z\": 0, \"k\": \"v\"}')");
    assertThat(
            OtherClient.column(
                pathOf("t"),
                "j",
                new ScanOptions.Builder().filter("json_get_string(j, 'k') = 'v'")))
        .containsExactly("{\"k\":\"v\",\"z\":0}");
  }

  @Test
  void sparksOwnTypesRoundTrip() {
    sql(
        "SET spark.sql.timeType.enabled=true",
        "CREATE TABLE cat.t (id INT, c CHAR(3), v VARCHAR(2), s STRING COLLATE UNICODE_CI, ym"
            + " INTERVAL YEAR TO MONTH, h INTERVAL HOUR, t TIME, t3 TIME(3), doc VARIANT, n"
            + " ARRAY<VARCHAR(1)>) USING lance",
        "INSERT INTO cat.t VALUES (1, 'a', 'bc', 'É', INTERVAL '1-2' YEAR TO MONTH, INTERVAL 5"
            + " HOURS, TIME'01:02:03.000004', TIME'01:02:03.5', parse_json('{\"a\": [1]}'),"
            + " array('x'))",
        "UPDATE cat.t SET id = 2 WHERE c = 'a'",
        "CREATE TABLE cat.u USING lance AS SELECT * FROM cat.t");
    assertThat(rows("SELECT * FROM cat.u WHERE s = 'é' AND c = 'a'"))
        .containsExactly("2|a  |bc|É|P1Y2M|PT5H|01:02:03.000004|01:02:03.500|{\"a\":[1]}|[x]");
    assertThat(ordered(spark.sql("DESCRIBE cat.u").select("data_type")))
        .containsExactly(
            "int",
            "char(3)",
            "varchar(2)",
            "string collate UNICODE_CI",
            "interval year to month",
            "interval hour",
            "time(6)",
            "time(3)",
            "variant",
            "array<varchar(1)>");
    assertFails("INSERT INTO cat.t (v) VALUES ('abc')").contains("EXCEED_LIMIT_LENGTH");
  }

  @Test
  void mlVectorsRoundTrip() {
    List<Row> given =
        List.of(
            RowFactory.create(1, Vectors.dense(1.0, 2.0)),
            RowFactory.create(2, Vectors.sparse(9, new int[] {4}, new double[] {0.5})),
            RowFactory.create(3, null));
    spark
        .createDataFrame(
            given,
            new StructType()
                .add("id", DataTypes.IntegerType)
                .add("features", SQLDataTypes.VectorType()))
        .write()
        .format("lance")
        .save(pathOf("t"));
    sql("UPDATE cat.t SET id = id + 0 WHERE id = 2");
    assertThat(spark.table("cat.t").orderBy("id").collectAsList()).isEqualTo(given);
  }

  @Test
  void describeShowsTheLanceTypes() {
    Metadata declared =
        new MetadataBuilder()
            .putLong("arrow.fixed-size-list.size", 2)
            .putBoolean("checked", true)
            .build();
    spark
        .sql("SELECT 1 id, array(1F, 2F) v")
        .withMetadata("v", declared)
        .write()
        .format("lance")
        .save(pathOf("t"));
    assertThat(ordered("DESCRIBE cat.t"))
        .containsExactly(
            "id|int|NULL", "v|array<float>|NULL", "||", "# Lance Types||", "v|vector(2, float32)|");
    assertThat(spark.table("cat.t").schema().apply("v").metadata().getBoolean("checked")).isTrue();
  }

  private List<TypeSpec> typesOf(String table) {
    return snapshot(pathOf(table)).schema().flatten().map(LanceTypeNames::describe).toList();
  }
}
