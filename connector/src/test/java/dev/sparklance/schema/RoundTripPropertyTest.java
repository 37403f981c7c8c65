package dev.sparklance.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.testing.LanceTest;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** Random nested schemas and values come back as they went in. */
class RoundTripPropertyTest extends LanceTest {
  private static final List<String> LEAVES =
      List.of(
          "BOOLEAN",
          "TINYINT",
          "SMALLINT",
          "INT",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "DECIMAL(9,2)",
          "DECIMAL(38,10)",
          "STRING",
          "BINARY",
          "DATE",
          "TIMESTAMP",
          "TIMESTAMP_NTZ");

  @Test
  void whatIsWrittenIsRead() {
    int refused = 0;
    for (int seed = 0; seed < Integer.getInteger("seeds", 50); seed++) {
      Random random = new Random(seed);
      StructType schema = struct(random, 4).add("id", DataTypes.IntegerType, false);
      List<Row> given =
          Stream.generate(() -> (Row) value(random, schema, false))
              .limit(1 + random.nextInt(40))
              .toList();
      Dataset<Row> frame = spark.createDataFrame(given, schema);
      DataFrameWriter<Row> writer =
          frame.write().format("lance").option("max_rows_per_file", 1 + random.nextInt(40));
      String path = path("t" + seed);
      Throwable failure = catchThrowable(() -> writer.save(path));
      if (failure != null) {
        assertThat(failure).hasMessageContaining("cannot take a row with");
        refused++;
        continue;
      }
      assertThat(load(path("t" + seed)).schema()).isEqualTo(schema.asNullable());
      assertThat(rows(load(path("t" + seed))))
          .as("seed %d: %s", seed, schema.toDDL())
          .isEqualTo(rows(frame));
    }
    assertThat(refused).isLessThan(Integer.getInteger("seeds", 50) / 25);
  }

  private static StructType struct(Random random, int depth) {
    return new StructType(
        IntStream.range(0, 1 + random.nextInt(3))
            .mapToObj(
                i ->
                    DataTypes.createStructField(
                        "f" + i, type(random, depth - 1), random.nextInt(4) > 0))
            .toArray(StructField[]::new));
  }

  private static DataType type(Random random, int depth) {
    return switch (depth == 0 ? 3 : random.nextInt(5)) {
      case 0 -> struct(random, depth);
      case 1 -> DataTypes.createArrayType(type(random, depth - 1), random.nextBoolean());
      case 2 ->
          DataTypes.createMapType(
              random.nextBoolean() ? DataTypes.StringType : DataTypes.LongType,
              type(random, depth - 1),
              random.nextBoolean());
      default -> DataType.fromDDL(LEAVES.get(random.nextInt(LEAVES.size())));
    };
  }

  private static Object value(Random random, DataType type, boolean nullable) {
    if (nullable && random.nextInt(4) == 0) {
      return null;
    } else if (type instanceof StructType struct) {
      return RowFactory.create(
          Arrays.stream(struct.fields())
              .map(field -> value(random, field.dataType(), field.nullable()))
              .toArray());
    } else if (type instanceof ArrayType array) {
      return IntStream.range(0, random.nextInt(4))
          .mapToObj(i -> value(random, array.elementType(), array.containsNull()))
          .toList();
    } else if (type instanceof MapType map) {
      Map<Object, Object> entries = new HashMap<>();
      IntStream.range(0, random.nextInt(3))
          .forEach(
              i ->
                  entries.put(
                      value(random, map.keyType(), false),
                      value(random, map.valueType(), map.valueContainsNull())));
      return entries;
    } else if (type instanceof DecimalType decimal) {
      return new BigDecimal(
          new BigInteger(3 * decimal.precision(), random)
              .multiply(BigInteger.valueOf(random.nextInt(3) - 1L)),
          decimal.scale());
    }
    Instant time =
        Instant.EPOCH.plus(
            random.nextLong(-60_000_000_000_000_000L, 250_000_000_000_000_000L), ChronoUnit.MICROS);
    String text =
        random
            .ints(random.nextInt(12), 0, 5)
            .mapToObj(List.of("a", "é", "😀", "'", "\0")::get)
            .collect(Collectors.joining());
    return switch (type.typeName()) {
      case "boolean" -> random.nextBoolean();
      case "byte" -> (byte) random.nextInt();
      case "short" -> (short) random.nextInt();
      case "integer" -> random.nextInt();
      case "long" -> random.nextLong();
      case "float" -> Float.intBitsToFloat(random.nextInt());
      case "double" -> Double.longBitsToDouble(random.nextLong());
      case "string" -> text;
      case "binary" -> text.getBytes(UTF_8);
      case "date" -> LocalDate.ofInstant(time, ZoneOffset.UTC);
      case "timestamp" -> time;
      default -> LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    };
  }
}
