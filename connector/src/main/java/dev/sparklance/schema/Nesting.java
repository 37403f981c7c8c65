package dev.sparklance.schema;

import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The shapes of nested column that lance-core 7 needs help with. */
public final class Nesting {
  private Nesting() {}

  /** Such a list is misread when Lance stores it in full-zip layout. */
  public static boolean hasListUnderStruct(Field field) {
    return hasListUnder(
        field,
        ancestor ->
            ancestor.getType() instanceof ArrowType.Struct
                && !Fields.isBlob(ancestor)
                && ancestor.isNullable());
  }

  /** Whether lance-core writes every column safely by itself, however its rows are batched. */
  public static boolean isPlain(TableSchema schema) {
    return schema
        .flatten()
        .noneMatch(
            field ->
                Fields.isBlob(field) || field.getDictionary() != null || hasListUnderStruct(field));
  }

  private static boolean hasListUnder(Field field, Predicate<Field> ancestor) {
    return Fields.flatten(field)
        .filter(ancestor)
        .anyMatch(above -> Fields.flatten(above).skip(1).anyMatch(Nesting::isList));
  }

  /** Whether a field holds any number of items. A vector does not. */
  public static boolean isList(Field field) {
    ArrowType type = field.getType();
    return type instanceof ArrowType.List
        || type instanceof ArrowType.LargeList
        || type instanceof ArrowType.Map;
  }
}
