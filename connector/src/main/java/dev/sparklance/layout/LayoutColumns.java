package dev.sparklance.layout;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.BoundedColumns;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.ColumnNames;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.UserDefinedType;

/** Finds and checks the columns of a layout. */
public final class LayoutColumns {

  private LayoutColumns() {}

  /** The type in which a layout sees a column's values, whatever a session's settings. */
  public static DataType typeOf(TableSchema schema, List<String> path) {
    return CharVarcharUtils.replaceCharVarcharWithString(
        SparkTypes.PLAIN.type(schema.find(path).orElseThrow()));
  }

  /** A schema with nothing but the fields at these paths. */
  public static TableSchema only(TableSchema schema, List<List<String>> paths) {
    return schema.withFields(only(schema.fields(), paths));
  }

  static PartitionField resolve(TableSchema schema, PartitionField field) {
    PartitionField resolved = field.on(resolve(schema, field.column(), "partitioned"));
    if (!suits(schema, resolved)) {
      throw Refusal.invalidType(
          "it cannot be partitioned by %s, as column '%s' is %s. Give %s."
              .formatted(
                  field,
                  String.join(".", resolved.column()),
                  LanceTypeNames.describe(schema.find(resolved.column()).orElseThrow()),
                  field.accepts(DataTypes.IntegerType)
                      ? "another column"
                      : field.accepts(DataTypes.DateType)
                          ? "a date or a timestamp"
                          : "a timestamp"));
    }
    return resolved;
  }

  /** {@code how} completes "it cannot be ... by". */
  static List<String> resolve(TableSchema schema, List<String> typed, String how) {
    List<String> path =
        schema
            .spell(typed)
            .orElseThrow(
                () ->
                    Refusal.columnNotFound(
                        "it cannot be %s by '%s', as it has no such column. Give one of %s."
                            .formatted(
                                how,
                                String.join(".", typed),
                                schema.fields().stream().map(Field::getName).toList())));

    if (!isOrderable(schema, path)) {
      throw Refusal.invalidType(
          "it cannot be %s by column '%s' of type %s, whose values it cannot order. Give a number, a string without a collation, a binary, a boolean, a date or a timestamp."
              .formatted(how, String.join(".", path), typeOf(schema, path).sql()));
    }
    return path;
  }

  /** A float16 is rounded as it is written, perhaps into another partition. */
  static boolean suits(TableSchema schema, PartitionField field) {
    return isOrderable(schema, field.column())
        && field.accepts(typeOf(schema, field.column()))
        && !(schema.find(field.column()).orElseThrow().getType()
                instanceof ArrowType.FloatingPoint number
            && Widths.scalar(number) == 2);
  }

  static boolean isOrderable(TableSchema schema, List<String> path) {
    if (!BoundedColumns.includes(schema, path)
        || !path.stream().allMatch(ColumnNames::isAddressable)) {
      return false;
    }
    DataType type = typeOf(schema, path);
    ArrowType stored = schema.find(path).orElseThrow().getType();
    return type instanceof StringType text
        ? text.supportsBinaryOrdering() && Widths.scalar(stored) < 0
        : !(type instanceof UserDefinedType);
  }

  private static List<Field> only(List<Field> fields, List<List<String>> paths) {
    List<Field> kept = new ArrayList<>();
    for (Field field : fields) {
      List<List<String>> below =
          paths.stream()
              .filter(path -> !path.isEmpty() && path.get(0).equals(field.getName()))
              .map(path -> path.subList(1, path.size()))
              .toList();
      if (!below.isEmpty()) {
        kept.add(Fields.withChildren(field, only(field.getChildren(), below)));
      }
    }
    return kept;
  }
}
