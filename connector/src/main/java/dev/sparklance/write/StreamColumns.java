package dev.sparklance.write;

import dev.sparklance.engine.FileSpec;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.SparkTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Matches a stream's columns to its table's by name, which Spark does only for a batch. */
final class StreamColumns {
  private StreamColumns() {}

  /** Nothing if the rows fit as they are. */
  static @Nullable Reshaping fit(StructType source, FileSpec files) {
    StructType declared = declared(files);
    StructType target = CharVarcharUtils.replaceCharVarcharWithStringInSchema(declared);
    files.table().check(() -> refuseExtra("", source, target));
    Reshaping reshaping = Reshaping.of(files.table(), source, target);
    if (!CharVarcharUtils.hasCharVarchar(declared)) {
      return reshaping;
    }
    List<Expression> checked = new ArrayList<>();
    for (int i = 0; i < target.size(); i++) {
      Expression value =
          reshaping == null
              ? new BoundReference(i, source.fields()[i].dataType(), true)
              : reshaping.columns().get(i);
      checked.add(CharVarcharUtils.stringLengthCheck(value, declared.fields()[i].dataType()));
    }
    return new Reshaping(target, checked);
  }

  /** The table's columns, with text for the blobs that come as URIs. */
  private static StructType declared(FileSpec files) {
    List<String> uris = files.options().find(Settings.BLOB_URI_COLUMNS).orElse(List.of());
    return new StructType(
        Arrays.stream(SparkTypes.of(files.options()).schema(files.schema()).fields())
            .map(
                field ->
                    uris.contains(field.name())
                        ? new StructField(
                            field.name(), DataTypes.StringType, field.nullable(), field.metadata())
                        : field)
            .toArray(StructField[]::new));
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
                        new IllegalArgumentException(
                            "it has no column '%s%s', which the stream has. Add it with ALTER TABLE, or drop it from the stream."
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
