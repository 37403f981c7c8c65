package dev.sparklance.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.spark.Scala;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import scala.jdk.javaapi.CollectionConverters;

/** The tables that the LanceDB Node client wrote, and the rows that it was given. */
public final class NodeTables {
  private static final Path FOLDER =
      Path.of("../connector/src/test/resources/node").toAbsolutePath().normalize();

  private NodeTables() {}

  public static String path(String name) {
    return FOLDER.resolve(name + ".lance").toString();
  }

  public static void copy(String name, String target) throws IOException {
    FileUtils.copyDirectory(new File(path(name)), new File(target));
  }

  public static JsonNode expected(String name) throws IOException {
    return new ObjectMapper().readTree(FOLDER.resolve(name + ".expected.json").toFile());
  }

  /** Asserts that a DataFrame of the table at {@code path} holds just these rows. */
  public static void assertRows(Dataset<Row> frame, TableSchema schema, JsonNode rows) {
    List<Row> actual = frame.orderBy("id").collectAsList();
    assertThat(actual).hasSize(rows.size());
    for (int i = 0; i < rows.size(); i++) {
      assertThat(frame.columns()).containsExactlyInAnyOrderElementsOf(rows.get(i)::fieldNames);
      for (Field field : schema.fields()) {
        assertThat(actual(actual.get(i).getAs(field.getName()), field))
            .as("%s of row %d", field.getName(), i)
            .isEqualTo(expected(rows.get(i).get(field.getName()), field));
      }
    }
  }

  private static String expected(JsonNode value, Field field) {
    if (value == null || value.isNull()) {
      return "NULL";
    } else if (field.getType() instanceof ArrowType.Map) {
      List<Field> entry = Fields.item(field).getChildren();
      return items(value)
          .map(
              pair ->
                  expected(pair.get(0), entry.get(0)) + ":" + expected(pair.get(1), entry.get(1)))
          .sorted()
          .toList()
          .toString();
    } else if (value.isArray()) {
      return items(value).map(item -> expected(item, Fields.item(field))).toList().toString();
    } else if (value.isObject()) {
      return field.getChildren().stream()
          .map(child -> expected(value.get(child.getName()), child))
          .toList()
          .toString();
    } else if (field.getType() instanceof ArrowType.FloatingPoint type) {
      double number = Double.parseDouble(value.asText());
      return type.getPrecision() == FloatingPointPrecision.DOUBLE
          ? Double.toString(number)
          : Float.toString((float) number);
    }
    return "'" + value.asText() + "'";
  }

  private static String actual(Object value, Field field) {
    if (value == null) {
      return "NULL";
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      List<Field> entry = Fields.item(field).getChildren();
      return CollectionConverters.asJava(map).entrySet().stream()
          .map(
              pair ->
                  actual(pair.getKey(), entry.get(0)) + ":" + actual(pair.getValue(), entry.get(1)))
          .sorted()
          .toList()
          .toString();
    } else if (value instanceof scala.collection.Seq<?> items) {
      return Scala.list(items).stream()
          .map(item -> actual(item, Fields.item(field)))
          .toList()
          .toString();
    } else if (value instanceof Row row) {
      return field.getChildren().stream()
          .map(child -> actual(row.getAs(child.getName()), child))
          .toList()
          .toString();
    } else if (value instanceof Float || value instanceof Double) {
      return value.toString();
    }
    return "'" + scalar(value, field.getType()) + "'";
  }

  private static Object scalar(Object value, ArrowType type) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof LocalDate date) {
      return date.toEpochDay()
          * (((ArrowType.Date) type).getUnit() == DateUnit.DAY ? 1 : 86_400_000);
    } else if (type instanceof ArrowType.Timestamp timestamp) {
      LocalDateTime time = LocalDateTime.parse(value.toString().replace(' ', 'T').replace("Z", ""));
      return ticks(
          Duration.between(Instant.EPOCH, time.toInstant(ZoneOffset.UTC)), timestamp.getUnit());
    } else if (type instanceof ArrowType.Time time) {
      return ticks(
          Duration.ofNanos(LocalTime.parse(value.toString()).toNanoOfDay()), time.getUnit());
    } else if (type instanceof ArrowType.Duration duration) {
      return ticks(Duration.parse(value.toString()), duration.getUnit());
    }
    return value;
  }

  private static long ticks(Duration span, TimeUnit unit) {
    return span.dividedBy(Duration.ofNanos((long) Math.pow(1000, 3 - unit.getFlatbufID())));
  }

  private static Stream<JsonNode> items(JsonNode array) {
    return StreamSupport.stream(array.spliterator(), false);
  }
}
