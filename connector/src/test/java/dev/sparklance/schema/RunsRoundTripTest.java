package dev.sparklance.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.testing.LanceTest;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Long runs of NULL, empty and dense values go through a write, a backfill, an UPDATE and a
 * compaction. The system properties {@code seed} and {@code minutes} give the first seed and how
 * long to go on.
 */
@Tag("slow")
class RunsRoundTripTest extends LanceTest {
  private static final int QUICK_SEEDS = 2;

  private interface Expected extends LongFunction<Object>, Serializable {}

  private long rowsWritten;

  @Test
  void everyRowReadsBack() throws IOException {
    long first = Long.getLong("seed", 2);
    double minutes = Double.parseDouble(System.getProperty("minutes", "0"));
    Instant end = Instant.now().plus(Duration.ofSeconds((long) (minutes * 60)));
    int seeds = 0;
    int tables = 0;
    while (minutes == 0 ? seeds < QUICK_SEEDS : Instant.now().isBefore(end)) {
      tables += run(first + seeds++) ? 1 : 0;
    }
    System.out.printf(
        "%d seeds from %d, %d tables, %d rows, %d refused%n",
        seeds, first, tables, rowsWritten, seeds - tables);
    assertThat(tables).isPositive();
  }

  /** Each of these once found a fault that needs rows to meet pages in a rare way. */
  @ParameterizedTest
  @ValueSource(longs = {1082, 1118})
  void rareLayoutsReadBack(long seed) throws IOException {
    assertThat(run(seed)).isTrue();
  }

  /** Returns false if the table has a row that no Lance file can hold. */
  private boolean run(long seed) throws IOException {
    Random random = new Random(new Random(seed).nextLong());
    String format = List.of("2.2", "2.2", "2.2", "2.1", "2.1", "2.0").get(random.nextInt(6));
    RunShape type = RunShape.randomType(random, random.nextInt(5), format);
    int rows = 70_000 + random.nextInt(RunShape.LONGEST_RUN * 3 / 2);
    Throwable failure = catchThrowable(() -> exercise(type, format, rows, random));
    FileUtils.deleteDirectory(new File(pathOf("t")));
    if (System.getProperty("minutes") != null) {
      System.out.printf("seed %d: %d rows of %s in format %s%n", seed, rows, type, format);
    }
    if (failure == null) {
      rowsWritten += rows;
      return true;
    } else if (type.mayBeRefused(0, false)
        && ExceptionUtils.getStackTrace(failure).contains("cannot take a row with")) {
      return false;
    }
    throw new AssertionError("seed %d: %s in format %s".formatted(seed, type, format), failure);
  }

  private void exercise(RunShape type, String format, int rows, Random random) {
    RunShape a = type.withRuns(random, rows, format);
    RunShape b = type.withRuns(random, rows, format);
    Map<String, String> options = new HashMap<>(Map.of("data_storage_version", format));
    options.put("compression", random.nextInt(4) == 0 ? "zstd" : "none");
    options.put("enable_stable_row_ids", Boolean.toString(random.nextInt(4) == 0));
    a.declare("a", options);
    b.declare("b", options);
    frame(a, b, rows, 1 + random.nextInt(2))
        .write()
        .format("lance")
        .options(options)
        .save(pathOf("t"));
    check("write", "a", rows, a::value);

    sql("CALL cat.system.add_columns('t', map('c', 'b'))");
    check("backfill", "c", rows, b::value);

    int from = random.nextInt(rows);
    int to = from + random.nextInt(RunShape.LONGEST_RUN);
    sql(
        "ALTER TABLE cat.t SET TBLPROPERTIES (update_mode = '%s')"
            .formatted(random.nextInt(3) == 0 ? "rows" : "columns"),
        "UPDATE cat.t SET a = c WHERE id BETWEEN %d AND %d".formatted(from, to));
    Expected updated = id -> (id >= from && id <= to ? b : a).value(id);
    check("UPDATE", "a", rows, updated);

    sql("ALTER TABLE cat.t DROP COLUMN b", "CALL cat.system.compact('t')");
    check("compaction", "a", rows, updated);
    check("compaction", "c", rows, b::value);
    int step = 1000 + random.nextInt(50_000);
    String lookup = "SELECT id, a FROM cat.t WHERE id %% %d = 0".formatted(step);
    check("lookup", spark.sql(lookup), (rows + step - 1) / step, updated);
  }

  private Dataset<Row> frame(RunShape a, RunShape b, int rows, int tasks) {
    JavaRDD<InternalRow> values =
        spark
            .range(0, rows, 1, tasks)
            .javaRDD()
            .map(id -> new GenericInternalRow(new Object[] {id, a.value(id), b.value(id)}));
    StructType schema =
        new StructType().add("id", DataTypes.LongType).add("a", a.type()).add("b", b.type());
    return ((SparkSession) spark).internalCreateDataFrame(values.rdd(), schema, false);
  }

  private void check(String step, String column, int rows, Expected expected) {
    check(step, spark.table("cat.t").select("id", column), rows, expected);
  }

  private static void check(String step, Dataset<Row> read, int rows, Expected expected) {
    DataType type = read.schema().fields()[1].dataType();
    List<Long> rightIds =
        read.queryExecution()
            .toRdd()
            .toJavaRDD()
            .map(
                row -> {
                  long id = row.getLong(0);
                  return isSame(type, row.get(1, type), expected.apply(id)) ? id : -id - 1;
                })
            .collect();
    assertThat(rightIds.stream().filter(id -> id < 0).map(id -> -id - 1).limit(5))
        .as("rows that are wrong after the " + step)
        .isEmpty();
    assertThat(rightIds.size()).as("rows after the " + step).isEqualTo(rows);
    assertThat(rightIds.stream().distinct().count()).isEqualTo(rows);
  }

  private static boolean isSame(DataType type, Object one, Object other) {
    if (one == null || other == null) {
      return one == null && other == null;
    } else if (type instanceof ArrayType array) {
      return areSame(array.elementType(), (ArrayData) one, (ArrayData) other);
    } else if (type instanceof MapType map) {
      return areSame(map.keyType(), ((MapData) one).keyArray(), ((MapData) other).keyArray())
          && areSame(map.valueType(), ((MapData) one).valueArray(), ((MapData) other).valueArray());
    } else if (type instanceof StructType struct) {
      return IntStream.range(0, struct.size())
          .allMatch(
              i -> {
                DataType field = struct.fields()[i].dataType();
                return isSame(
                    field, ((InternalRow) one).get(i, field), ((InternalRow) other).get(i, field));
              });
    }
    return one.equals(other);
  }

  private static boolean areSame(DataType type, ArrayData one, ArrayData other) {
    return one.numElements() == other.numElements()
        && IntStream.range(0, one.numElements())
            .allMatch(i -> isSame(type, one.get(i, type), other.get(i, type)));
  }
}
