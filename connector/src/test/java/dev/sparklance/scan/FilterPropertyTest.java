package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.index.IndexType;

/** Random predicates select the same rows whether Lance or Spark evaluates them. */
@Tag("slow")
class FilterPropertyTest extends LanceTest {
  private static final int ROWS = 120;
  private static final int PREDICATES = 120;

  /** A column, the Lance type it is declared with, and awkward values for its rows and literals. */
  private record Domain(
      String column,
      String type,
      String lanceType,
      List<String> values,
      List<String> otherLiterals) {
    Domain(String column, String type, String lanceType, String values, String otherLiterals) {
      this(
          column,
          type,
          lanceType,
          List.of(values.split(";", -1)),
          otherLiterals.isEmpty() ? List.of() : List.of(otherLiterals.split(";", -1)));
    }

    String literal(Random random) {
      return cast(pick(random, Stream.concat(values.stream(), otherLiterals.stream()).toList()));
    }

    String cast(String value) {
      return "CAST(%s AS %s)".formatted(value, type);
    }
  }

  private static final String FLOATS =
      "'NaN';'Infinity';'-Infinity';'-0.0';'0.0';'0.1';'-1.5';'1e-40';'16777216'";
  private static final String TIMES = "'1969-12-31 23:59:59';'1970-01-01';'2024-02-29 12:00:01'";
  private static final String OTHER_TIMES =
      "'1969-12-31 23:59:59.5';'2024-02-29 12:00:00.999999';'0001-01-01';'9999-12-31'";

  private static final List<Domain> DOMAINS =
      List.of(
          new Domain("i", "INT", "int32", "-2147483648;-1;0;3;8;2147483647", "5"),
          new Domain(
              "b",
              "BIGINT",
              "int64",
              "-9223372036854775808;0;9007199254740993;9223372036854775807",
              "9007199254740992"),
          new Domain("u8", "SMALLINT", "uint8", "0;127;128;255", "-1;256"),
          new Domain(
              "u64",
              "DECIMAL(20,0)",
              "uint64",
              "0;9223372036854775808;18446744073709551615",
              "-1;18446744073709551616"),
          new Domain("f", "FLOAT", "float32", FLOATS, ""),
          new Domain("d", "DOUBLE", "float64", FLOATS + ";signed_nan()", ""),
          new Domain("m", "DECIMAL(9,2)", "decimal128(9, 2)", "-0.01;0;9.99;9999999.99", "1.10"),
          new Domain(
              "w",
              "DECIMAL(38,18)",
              "decimal128(38, 18)",
              "1e-18BD;12345678901234567890.123456789012345678;12345678901234567890.123456789012345679",
              ""),
          new Domain(
              "s",
              "STRING",
              "string",
              "'';' ';'a';'ab';'a_b';'a%';'a\\\\b';'it\\'s';'\\'\\'';'é';'😀';'\\uFF5E';'a\\u0000';'\\uD7FF';'abc"
                  + " def'",
              "'b';'\\U0010FFFF'"),
          new Domain("ls", "STRING", "large_string", "'';'a';'😀';'it\\'s'", "'b'"),
          new Domain("x", "BINARY", "binary", "X'';X'00';X'7F';X'FF27'", "X'80'"),
          new Domain("ok", "BOOLEAN", "bool", "true;false", ""),
          new Domain(
              "dt",
              "DATE",
              "date32",
              "'0001-01-01';'1969-12-31';'2024-02-29';'9999-12-31'",
              "'+10000-01-01'"),
          new Domain("ts", "TIMESTAMP", "timestamp(us, UTC)", TIMES + ";" + OTHER_TIMES, ""),
          new Domain("ts_s", "TIMESTAMP", "timestamp(s, America/New_York)", TIMES, OTHER_TIMES),
          new Domain("ts_ns", "TIMESTAMP_NTZ", "timestamp(ns)", TIMES, OTHER_TIMES));

  @ParameterizedTest
  @CsvSource({
    "SCALAR,false,2.2,true",
    "SCALAR,true,2.1,true",
    "SCALAR,false,2.2,false",
    "SCALAR,false,2.0,false",
    "BTREE,false,2.2,false",
    "BTREE,true,2.1,false",
    "BITMAP,false,2.2,false",
    "ZONEMAP,false,2.2,false",
    "ZONEMAP,true,2.2,false",
    "NGRAM,false,2.2,false",
    "BLOOM_FILTER,true,2.2,false"
  })
  void pushedAndUnpushedFiltersAgree(
      IndexType index, boolean stableRowIds, String format, boolean inJvm) {
    sql("SET spark.lance.jvm_decoder=" + inJvm);
    Random random = new Random(index.name().hashCode() * 31L + format.hashCode());
    createTable(random, index, stableRowIds, format);
    List<String> predicates =
        Stream.generate(() -> predicate(random, 2)).limit(PREDICATES).toList();
    sql(
        "SET spark.sql.codegen.wholeStage=false",
        "SET spark.sql.codegen.factoryMode=NO_CODEGEN",
        "SET spark.sql.adaptive.enabled=false");
    // Spark evaluates a predicate in a select list itself.
    List<Row> truth =
        spark
            .table("cat.t")
            .selectExpr(Stream.concat(predicates.stream(), Stream.of("id")).toArray(String[]::new))
            .collectAsList();
    int pushed = 0;
    for (int i = 0; i < predicates.size(); i++) {
      int column = i;
      Dataset<Row> filtered = spark.sql("SELECT id FROM cat.t WHERE " + predicates.get(i));
      assertThat(rows(filtered))
          .as(predicates.get(i))
          .isEqualTo(
              truth.stream()
                  .filter(row -> Boolean.TRUE.equals(row.get(column)))
                  .map(row -> row.get(PREDICATES).toString())
                  .sorted()
                  .toList());
      pushed +=
          filtered
                  .queryExecution()
                  .executedPlan()
                  .toString()
                  .matches("(?s).*PushedFilters: \\[[^\\]].*")
              ? 1
              : 0;
    }
    assertThat(pushed).isGreaterThan(PREDICATES / 2);
  }

  @Test
  void pushedAndUnpushedTopNAgree() {
    Random random = new Random(7);
    createTable(random, IndexType.SCALAR, false, "2.2");
    for (Domain domain : DOMAINS) {
      String query =
          "SELECT id FROM cat.t ORDER BY %s %s NULLS %s, id LIMIT 40"
              .formatted(
                  domain.column(),
                  pick(random, List.of("ASC", "DESC")),
                  pick(random, List.of("FIRST", "LAST")));
      sql("SET spark.lance.pushdown=true");
      List<String> pushed = ordered(query);
      sql("SET spark.lance.pushdown=false");
      assertThat(pushed).as(query).isEqualTo(ordered(query));
    }
  }

  /** Indexed rows, then deletions, then rows that no index covers. */
  private void createTable(Random random, IndexType index, boolean stableRowIds, String format) {
    spark
        .udf()
        .register(
            "signed_nan",
            (UDF0<Double>) () -> Double.longBitsToDouble(0xFFF8000000000000L),
            DataTypes.DoubleType);
    sql(
        "CREATE TABLE cat.t (id INT, %s) USING lance TBLPROPERTIES (enable_stable_row_ids = %s, data_storage_version = '%s', max_rows_per_file = 30, %s)"
            .formatted(
                join(domain -> domain.column() + " " + domain.type()),
                stableRowIds,
                format,
                join(
                    domain ->
                        "'%s.lance.type' = '%s'".formatted(domain.column(), domain.lanceType()))));
    insert(random, 0, ROWS * 3 / 4);
    for (Domain domain : DOMAINS) {
      boolean supported =
          switch (index) {
            case SCALAR -> false;
            case NGRAM -> domain.column().equals("s");
            case BLOOM_FILTER -> !Set.of("m", "w", "ok").contains(domain.column());
            default -> true;
          };
      if (supported) {
        OtherClient.index(pathOf("t"), domain.column(), index);
      }
    }
    OtherClient.change(pathOf("t"), dataset -> dataset.delete("id % 11 = 0"));
    insert(random, ROWS * 3 / 4, ROWS);
  }

  private void insert(Random random, int from, int to) {
    String columns =
        join(
            domain ->
                "element_at(array(NULL, %s), 1 + pmod(hash(id, %d), %d))"
                    .formatted(
                        domain.values().stream()
                            .map(domain::cast)
                            .collect(Collectors.joining(", ")),
                        random.nextInt(),
                        domain.values().size() + 1));
    sql("INSERT INTO cat.t SELECT id, %s FROM range(%d, %d, 1, 1)".formatted(columns, from, to));
  }

  private static String predicate(Random random, int depth) {
    return switch (depth == 0 ? 9 : random.nextInt(6)) {
      case 0 -> "(%s AND %s)".formatted(predicate(random, depth - 1), predicate(random, depth - 1));
      case 1 -> "(%s OR %s)".formatted(predicate(random, depth - 1), predicate(random, depth - 1));
      case 2 ->
          "(NOT %s)"
              .formatted(
                  random.nextInt(8) == 0
                      ? "i " + pick(random, List.of("=", "<", ">=")) + " id"
                      : predicate(random, depth - 1));
      default ->
          "("
              + comparison(random, random.nextInt(5) == 0 ? DOMAINS.get(8) : pick(random, DOMAINS))
              + ")";
    };
  }

  private static String comparison(Random random, Domain domain) {
    String column = domain.column();
    return switch (random.nextInt(domain.type().equals("STRING") ? 9 : 6)) {
      case 0 -> column + pick(random, List.of(" IS NULL", " IS NOT NULL"));
      case 1 ->
          "%s %s (%s, %s%s)"
              .formatted(
                  column,
                  pick(random, List.of("IN", "NOT IN")),
                  domain.literal(random),
                  domain.literal(random),
                  random.nextInt(4) == 0 ? ", NULL" : "");
      case 2, 3, 4, 5 ->
          "%s %s %s"
              .formatted(
                  column,
                  pick(random, List.of("=", "<>", "<=>", "<", "<=", ">", ">=")),
                  domain.literal(random));
      default ->
          "%s(%s, %s)"
              .formatted(
                  pick(random, List.of("startswith", "endswith", "contains")),
                  column,
                  domain.literal(random));
    };
  }

  private static String join(Function<Domain, String> part) {
    return DOMAINS.stream().map(part).collect(Collectors.joining(", "));
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
