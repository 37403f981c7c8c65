package dev.sparklance.engine.format;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Decodes a manifest's schema. lance-core has no call that gives it whole and safely: {@code
 * getSchema} hides field ids and dictionaries, and aborts the JVM on a zone like +05:30.
 */
final class SchemaDecoder {
  private static final int NAME = 2;
  private static final int ID = 3;
  private static final int PARENT_ID = 4;
  private static final int LOGICAL_TYPE = 5;
  private static final int NULLABLE = 6;
  private static final int EXTENSION_NAME = 9;
  private static final int METADATA = 10;
  private static final int NO_PARENT = -1;
  private static final String BFLOAT16 = "lance.bfloat16";

  private final Map<Integer, List<UnknownFieldSet>> byParent;

  private SchemaDecoder(List<UnknownFieldSet> fields) {
    byParent =
        fields.stream()
            .collect(Collectors.groupingBy(field -> (int) Protobuf.number(field, PARENT_ID)));
  }

  /** A manifest lists the fields of all depths, each with the id of its parent. */
  static TableSchema decode(List<UnknownFieldSet> fields, Map<String, String> metadata)
      throws IOException {
    return new TableSchema(new SchemaDecoder(fields).childrenOf(NO_PARENT), metadata);
  }

  private List<Field> childrenOf(int parent) throws IOException {
    List<Field> children = new ArrayList<>();
    for (UnknownFieldSet field :
        Objects.requireNonNullElse(byParent.remove(parent), List.<UnknownFieldSet>of())) {
      children.add(field(field));
    }
    return children;
  }

  private Field field(UnknownFieldSet stored) throws IOException {
    int id = (int) Protobuf.number(stored, ID);
    String logicalType = Protobuf.text(stored, LOGICAL_TYPE);
    Map<String, String> metadata = Protobuf.map(stored, METADATA);
    metadata.put(Fields.ID, Integer.toString(id));
    if (stored.hasField(EXTENSION_NAME)) {
      metadata.put(Fields.EXTENSION, Protobuf.text(stored, EXTENSION_NAME));
    }
    if (logicalType.equals("json")) {
      metadata.put(Fields.EXTENSION, Fields.JSON);
    } else if (logicalType.equals("blob")) {
      metadata.putIfAbsent(Fields.OLD_BLOB, "true");
    }
    String name = Protobuf.text(stored, NAME);
    Field shape = shape(name, List.of(logicalType.split(":", -1)), id);
    return new Field(
        name,
        new FieldType(
            Protobuf.number(stored, NULLABLE) != 0,
            shape.getType(),
            shape.getDictionary(),
            metadata),
        shape.getChildren());
  }

  /**
   * {@code type} is a logical type, such as {@code fixed_size_list:float:768}, cut at its colons.
   */
  private Field shape(String column, List<String> type, int id) throws IOException {
    return switch (type.get(0)) {
      case "struct" -> nested(ArrowType.Struct.INSTANCE, childrenOf(id));
      case "list", "list.struct" -> nested(ArrowType.List.INSTANCE, childrenOf(id));
      case "large_list", "large_list.struct" ->
          nested(ArrowType.LargeList.INSTANCE, childrenOf(id));
      case "map" -> nested(new ArrowType.Map(false), childrenOf(id));
      // Only items that are structs have a field of their own.
      case "fixed_size_list" ->
          nested(
              new ArrowType.FixedSizeList(Integer.parseInt(type.get(type.size() - 1))),
              type.get(1).equals("struct")
                  ? childrenOf(id)
                  : List.of(shape(column, type.subList(1, type.size() - 1), id)));
      case "dict" ->
          item(
              new FieldType(
                  true,
                  scalar(column, type.subList(1, 2)),
                  new DictionaryEncoding(
                      id, false, (ArrowType.Int) scalar(column, type.subList(2, 3)))));
      case BFLOAT16 ->
          item(
              new FieldType(
                  true,
                  new ArrowType.FixedSizeBinary(2),
                  null,
                  Map.of(Fields.EXTENSION, BFLOAT16, "ARROW:extension:metadata", "")));
      default -> item(FieldType.nullable(scalar(column, type)));
    };
  }

  private static Field nested(ArrowType type, List<Field> children) {
    return new Field("item", FieldType.nullable(type), children);
  }

  private static Field item(FieldType type) {
    return new Field("item", type, List.of());
  }

  private static ArrowType scalar(String column, List<String> type) {
    String name = type.get(0);
    return switch (name) {
      case "null" -> ArrowType.Null.INSTANCE;
      case "bool" -> ArrowType.Bool.INSTANCE;
      case "int8", "int16", "int32", "int64" ->
          new ArrowType.Int(Integer.parseInt(name.substring(3)), true);
      case "uint8", "uint16", "uint32", "uint64" ->
          new ArrowType.Int(Integer.parseInt(name.substring(4)), false);
      case "halffloat" -> new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
      case "float" -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case "double" -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case "string" -> ArrowType.Utf8.INSTANCE;
      case "large_string" -> ArrowType.LargeUtf8.INSTANCE;
      case "binary" -> ArrowType.Binary.INSTANCE;
      case "large_binary", "blob", "json" -> ArrowType.LargeBinary.INSTANCE;
      case "fixed_size_binary" -> new ArrowType.FixedSizeBinary(Integer.parseInt(type.get(1)));
      case "decimal" ->
          new ArrowType.Decimal(
              Integer.parseInt(type.get(2)),
              Integer.parseInt(type.get(3)),
              Integer.parseInt(type.get(1)));
      case "date32" -> new ArrowType.Date(DateUnit.DAY);
      case "date64" -> new ArrowType.Date(DateUnit.MILLISECOND);
      case "time32", "time64" ->
          new ArrowType.Time(unit(type.get(1)), Integer.parseInt(name.substring(4)));
      case "duration" -> new ArrowType.Duration(unit(type.get(1)));
      case "timestamp" ->
          new ArrowType.Timestamp(
              unit(type.get(1)), zone(column, String.join(":", type.subList(2, type.size()))));
      default ->
          throw Refusal.newerFeature(
              "column '%s' has the type %s, which lance-core 7 does not know. Read the table with the client that wrote it."
                  .formatted(column, String.join(":", type)));
    };
  }

  private static TimeUnit unit(String name) {
    return switch (name) {
      case "s" -> TimeUnit.SECOND;
      case "ms" -> TimeUnit.MILLISECOND;
      case "us" -> TimeUnit.MICROSECOND;
      default -> TimeUnit.NANOSECOND;
    };
  }

  private static @Nullable String zone(String column, String zone) {
    if (zone.contains(":")) {
      throw Refusal.invalidType(
          "it cannot be opened: column '%s' has the time zone %s, and lance-core 7 cannot read a zone with a colon. Cast the column to UTC or a named zone with the client that wrote it."
              .formatted(column, zone));
    }
    return zone.equals("-") ? null : zone;
  }
}
