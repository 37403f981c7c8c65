package dev.sparklance.alter;

import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.raise_error;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.transform_values;
import static org.apache.spark.sql.functions.when;

import dev.sparklance.schema.FieldMetadata;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TypeSpec;
import dev.sparklance.spark.RowExpressions;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** The types and the expressions with which a column is rewritten. */
final class Retyping {
  private Retyping() {}

  /** The Spark type to cast a value of type {@code old} to, so as to store it as {@code spec}. */
  static DataType sparkType(DataType old, TypeSpec spec, SparkTypes types) {
    List<TypeSpec> arguments = spec.arguments();
    BiFunction<DataType, Integer, DataType> part =
        (type, index) ->
            index < arguments.size() ? sparkType(type, arguments.get(index), types) : type;
    return switch (spec.word().toLowerCase(Locale.ROOT)) {
      case "list", "large_list", "vector" ->
          old instanceof ArrayType array
              ? DataTypes.createArrayType(
                  part.apply(array.elementType(), spec.word().equalsIgnoreCase("vector") ? 1 : 0),
                  array.containsNull())
              : old;
      case "multivector" ->
          sparkType(old, TypeSpec.of("list", new TypeSpec("vector", arguments)), types);
      case "map" ->
          old instanceof MapType map
              ? DataTypes.createMapType(
                  part.apply(map.keyType(), 0),
                  part.apply(map.valueType(), 1),
                  map.valueContainsNull())
              : old;
      case "struct" -> old;
      case "dictionary" -> part.apply(old, 0);
      case "json" -> DataTypes.StringType;
      case "blob" -> DataTypes.BinaryType;
      default -> types.type(Fields.of("value", LanceTypeNames.scalar(spec), true));
    };
  }

  /** The new field, with the old one's comment and other metadata that is not about its type. */
  static Field keepingDescriptions(Field old, Field built) {
    return Fields.withMetadata(
        built,
        metadata ->
            old.getMetadata()
                .forEach(
                    (key, value) -> {
                      if (!FieldMetadata.isMarker(key)
                          || key.startsWith("lance-schema:")
                          || key.equals(FieldMetadata.OTHER_ENTRIES)) {
                        metadata.put(key, value);
                      }
                    }));
  }

  /** A cast that fails, whatever the session's mode, on a value that it would change. */
  static Column cast(String column, DataType from, DataType to) {
    Column original = SnapshotFrames.column(column);
    // Evolution can add a field to a column while it widens another.
    Expression old =
        RowExpressions.unresolved(
            DataType.equalsStructurallyByName(from, to, String::equals)
                ? original
                : pick(original, from, to));
    DataType target = CharVarcharUtils.replaceCharVarcharWithString(to);
    Column converted = ExpressionUtils.column(strictly(old, target));
    if (!mayRound(from, to)) {
      return converted;
    }
    Column message =
        concat(
            lit("column '" + column + "' holds "),
            original.cast(DataTypes.StringType),
            lit(", which " + to.sql() + " cannot hold exactly. Round it with UPDATE first."));
    Expression back = strictly(strictly(old, target), from);
    return when(
            ExpressionUtils.column(back)
                .cast(DataTypes.StringType)
                .eqNullSafe(original.cast(DataTypes.StringType)),
            converted)
        .otherwise(raise_error(message));
  }

  /** A value of type {@code from}, with the struct fields of {@code to}. New ones are NULL. */
  static Column pick(Column value, DataType from, DataType to) {
    if (from instanceof StructType before && to instanceof StructType after) {
      List<String> old = List.of(before.fieldNames());
      return when(
          value.isNotNull(),
          struct(
              Arrays.stream(after.fields())
                  .map(
                      field ->
                          (old.contains(field.name())
                                  ? pick(
                                      value.getField(field.name()),
                                      before.apply(field.name()).dataType(),
                                      field.dataType())
                                  : lit(null))
                              .as(field.name()))
                  .toArray(Column[]::new)));
    } else if (from instanceof ArrayType before && to instanceof ArrayType after) {
      return transform(
          value, (Column item) -> pick(item, before.elementType(), after.elementType()));
    }
    return from instanceof MapType before && to instanceof MapType after
        ? transform_values(value, (key, item) -> pick(item, before.valueType(), after.valueType()))
        : value;
  }

  private static Expression strictly(Expression value, DataType type) {
    return new Cast(value, type.asNullable(), Option.empty(), EvalMode.ANSI());
  }

  /** Going to a float rounds by its nature, and text has no one spelling to compare with. */
  private static boolean mayRound(DataType from, DataType to) {
    if (from instanceof StructType before && to instanceof StructType after) {
      return IntStream.range(0, Math.min(before.size(), after.size()))
          .anyMatch(i -> mayRound(before.fields()[i].dataType(), after.fields()[i].dataType()));
    } else if (from instanceof ArrayType before && to instanceof ArrayType after) {
      return mayRound(before.elementType(), after.elementType());
    } else if (from instanceof MapType before && to instanceof MapType after) {
      return mayRound(before.keyType(), after.keyType())
          || mayRound(before.valueType(), after.valueType());
    }
    boolean toFloat = to instanceof FloatType || to instanceof DoubleType;
    return !(from instanceof StringType)
        && !(to instanceof StringType)
        && !toFloat
        && !Cast.canUpCast(from, to);
  }
}
