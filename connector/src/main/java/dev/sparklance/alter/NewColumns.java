package dev.sparklance.alter;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.FieldMetadata;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Adds top-level columns that take their types from a query. */
final class NewColumns {
  private NewColumns() {}

  static StructField named(String name, StructField computed) {
    return new StructField(name, computed.dataType(), true, computed.metadata());
  }

  /** {@code types} gives Lance types by column, or by a path within one. */
  static List<Field> add(SchemaEdit edit, List<StructField> columns, Map<String, String> types) {
    if (columns.isEmpty()) {
      throw Refusal.invalidArgument("no column is given to add. Give at least one.");
    }
    Map<String, String> declarations = new HashMap<>();
    types.forEach((path, type) -> declarations.put(path + "." + FieldMetadata.LANCE_TYPE, type));
    for (StructField column : columns) {
      if (column.dataType().existsRecursively(type -> type instanceof NullType)) {
        throw Refusal.invalidType(
            "column '%s' is a bare NULL, which has no type. Cast it, as in CAST(NULL AS STRING)."
                .formatted(column.name()));
      }
    }
    return edit.add(
        List.of(), new StructType(columns.toArray(StructField[]::new)).asNullable(), declarations);
  }
}
