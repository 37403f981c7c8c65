package dev.sparklance.schema;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Reads and rebuilds Arrow fields, and knows the metadata that marks Lance's own types. */
public final class Fields {
  public static final String ID = "lance:field_id";
  public static final String EXTENSION = "ARROW:extension:name";
  public static final String JSON = "lance.json";
  public static final String BLOB = "lance.blob.v2";
  public static final String OLD_BLOB = "lance-encoding:blob";

  /** Holds a Spark type that Arrow has no word for, such as VARCHAR(8). */
  public static final String SPARK_TYPE = "spark.type";

  private Fields() {}

  public static Field of(String name, ArrowType type, boolean nullable, Field... children) {
    return new Field(name, new FieldType(nullable, type, null), List.of(children));
  }

  /** The id by which data files and indexes know a field, or -1 if it has none yet. */
  public static int id(Field field) {
    return Integer.parseInt(field.getMetadata().getOrDefault(ID, "-1"));
  }

  public static boolean isJson(Field field) {
    return JSON.equals(field.getMetadata().get(EXTENSION));
  }

  /** Whether this is a blob of either generation. */
  public static boolean isBlob(Field field) {
    return isBlobV2(field) || field.getMetadata().containsKey(OLD_BLOB);
  }

  public static boolean isBlobV2(Field field) {
    return BLOB.equals(field.getMetadata().get(EXTENSION));
  }

  public static boolean holdsBlob(Field field) {
    return flatten(field).anyMatch(Fields::isBlob);
  }

  public static Field blob(String name, boolean nullable) {
    return with(
        of(
            name,
            ArrowType.Struct.INSTANCE,
            nullable,
            of("data", ArrowType.LargeBinary.INSTANCE, true),
            of("uri", ArrowType.Utf8.INSTANCE, true)),
        EXTENSION,
        BLOB);
  }

  /** Gives the fields that have no id the next ones, in the order in which Lance numbers them. */
  public static Field numbered(Field field, IntSupplier nextId) {
    int id = id(field) < 0 ? nextId.getAsInt() : id(field);
    DictionaryEncoding keys = field.getDictionary();
    FieldType type =
        new FieldType(
            field.isNullable(),
            field.getType(),
            keys == null ? null : new DictionaryEncoding(id, false, keys.getIndexType()),
            field.getMetadata());
    // A vector's numbers have no field of their own.
    boolean vector =
        field.getType() instanceof ArrowType.FixedSizeList
            && !(item(field).getType() instanceof ArrowType.Struct);
    List<Field> children =
        vector
            ? field.getChildren()
            : field.getChildren().stream().map(child -> numbered(child, nextId)).toList();
    return with(new Field(field.getName(), type, children), ID, Integer.toString(id));
  }

  /** Whether Spark sees this as a struct, field for field. */
  public static boolean isPlainStruct(Field field) {
    return field.getType() instanceof ArrowType.Struct
        && !isBlob(field)
        && !field.getMetadata().containsKey(SPARK_TYPE);
  }

  /** Whether this is a list of any length. */
  public static boolean isList(Field field) {
    return field.getType() instanceof ArrowType.List
        || field.getType() instanceof ArrowType.LargeList;
  }

  public static Field item(Field list) {
    return list.getChildren().get(0);
  }

  public static Optional<Field> named(List<Field> fields, String name) {
    return fields.stream().filter(field -> field.getName().equals(name)).findFirst();
  }

  /** A field and all beneath it, parents first. */
  public static Stream<Field> flatten(Field field) {
    return Stream.concat(Stream.of(field), field.getChildren().stream().flatMap(Fields::flatten));
  }

  public static Field withChildren(Field field, List<Field> children) {
    return new Field(field.getName(), field.getFieldType(), children);
  }

  public static Field withName(Field field, String name) {
    return new Field(name, field.getFieldType(), field.getChildren());
  }

  public static Field withMetadata(Field field, Consumer<Map<String, String>> edit) {
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    edit.accept(metadata);
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), field.getDictionary(), metadata),
        field.getChildren());
  }

  public static Field with(Field field, String key, String value) {
    return withMetadata(field, metadata -> metadata.put(key, value));
  }

  /** Applies {@code change} to a field and all beneath it, children first. */
  public static Field transform(Field field, UnaryOperator<Field> change) {
    return change.apply(
        withChildren(
            field, field.getChildren().stream().map(child -> transform(child, change)).toList()));
  }

  public static Field withoutIds(Field field) {
    return transform(field, each -> withMetadata(each, metadata -> metadata.remove(ID)));
  }
}
