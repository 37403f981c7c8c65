package dev.sparklance.schema;

import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** How Lance stores a field that has parts. */
public final class Nesting {
  private Nesting() {}

  /** Whether one file suits these columns as well as several do, whatever their values. */
  public static boolean isPlain(TableSchema schema) {
    return schema
        .flatten()
        .noneMatch(
            field ->
                Fields.isBlob(field)
                    || field.getDictionary() != null
                    || isNullableStructAboveList(field));
  }

  public static boolean isNullableStructAboveList(Field field) {
    return field.getType() instanceof ArrowType.Struct
        && field.isNullable()
        && Fields.flatten(field).anyMatch(Nesting::isList);
  }

  /** Whether this is a struct whose fields are stored together, as one value. */
  public static boolean isPacked(Field field) {
    return field.getType() instanceof ArrowType.Struct
        && Stream.of("packed", "lance-encoding:packed")
            .anyMatch(key -> "true".equalsIgnoreCase(field.getMetadata().get(key)));
  }

  public static boolean holdsPacked(Field field) {
    return Fields.flatten(field).anyMatch(Nesting::isPacked);
  }

  /** The values that a dictionary's keys can tell apart, less one for the NULL that Lance adds. */
  public static long keyCapacity(Field dictionary) {
    ArrowType.Int keys = dictionary.getDictionary().getIndexType();
    return keys.getBitWidth() > Short.SIZE
        ? Integer.MAX_VALUE
        : (1L << (keys.getBitWidth() - (keys.getIsSigned() ? 1 : 0))) - 1;
  }

  /** Whether a field holds any number of items. A vector does not. */
  public static boolean isList(Field field) {
    ArrowType type = field.getType();
    return type instanceof ArrowType.List
        || type instanceof ArrowType.LargeList
        || type instanceof ArrowType.Map;
  }
}
