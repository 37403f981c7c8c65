package dev.sparklance.write;

import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import java.util.Arrays;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Matches a stream's columns to its table's by name, which Spark does only for a batch. */
final class StreamColumns {
  private StreamColumns() {}

  /** Nothing if the rows fit as they are. */
  static @Nullable Reshaping fit(StructType source, FileSpec files) {
    files.table().check(() -> refuseExtra("", source, Reshaping.declared(files)));
    return Reshaping.toTable(files, source, rows -> rows);
  }

  /** The casts would drop such a column without a word. */
  private static void refuseExtra(String prefix, DataType source, DataType target) {
    if (source instanceof StructType given && target instanceof StructType stored) {
      for (StructField field : given.fields()) {
        StructField match =
            Arrays.stream(stored.fields())
                .filter(each -> (Boolean) SQLConf.get().resolver().apply(each.name(), field.name()))
                .findFirst()
                .orElseThrow(
                    () ->
                        Refusal.schemaMismatch(
                            "it has no column '%s%s', which the stream has. Give the option mergeSchema, or drop it from the stream."
                                .formatted(prefix, field.name())));
        refuseExtra(prefix + field.name() + ".", field.dataType(), match.dataType());
      }
    } else if (source instanceof ArrayType given && target instanceof ArrayType stored) {
      refuseExtra(prefix, given.elementType(), stored.elementType());
    } else if (source instanceof MapType given && target instanceof MapType stored) {
      refuseExtra(prefix, given.keyType(), stored.keyType());
      refuseExtra(prefix, given.valueType(), stored.valueType());
    }
  }
}
