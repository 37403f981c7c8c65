package dev.sparklance.schema;

import java.security.Timestamp;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.Decimal;

/** The columns of which a data file's least and greatest values can be recorded. */
public final class BoundedColumns {

  private BoundedColumns() {}

  /** Their paths, in the order of the schema. */
  public static Stream<List<String>> of(TableSchema schema) {
    return schema.fields().stream()
        .flatMap(field -> paths(List.of(), field))
        .filter(path -> includes(schema, path));
  }

  public static boolean includes(TableSchema schema, List<String> path) {
    return schema.find(path).filter(BoundedColumns::isScalar).isPresent()
        && schema.showsNullParents(path);
  }

  private static boolean isScalar(Field field) {
    return !Fields.isBlob(field)
        && !Fields.isJson(field)
        && switch (field.getType().getTypeID()) {
          case Bool,
              Int,
              FloatingPoint,
              Decimal,
              Date,
              Time,
              Timestamp,
              Duration,
              Utf8,
              LargeUtf8,
              Binary,
              LargeBinary,
              FixedSizeBinary ->
              true;
          default -> false;
        };
  }

  private static Stream<List<String>> paths(List<String> parent, Field field) {
    List<String> path = Stream.concat(parent.stream(), Stream.of(field.getName())).toList();
    return Fields.isPlainStruct(field)
        ? field.getChildren().stream().flatMap(child -> paths(path, child))
        : Stream.of(path);
  }
}
