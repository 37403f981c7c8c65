package dev.sparklance.schema;

import dev.sparklance.error.Refusal;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** The Lance type that a Spark type gets when none is declared. */
public final class DefaultTypes {
  private static final Map<DataType, String> PLAIN =
      Map.ofEntries(
          Map.entry(DataTypes.NullType, "null"),
          Map.entry(DataTypes.BooleanType, "bool"),
          Map.entry(DataTypes.ByteType, "int8"),
          Map.entry(DataTypes.ShortType, "int16"),
          Map.entry(DataTypes.IntegerType, "int32"),
          Map.entry(DataTypes.LongType, "int64"),
          Map.entry(DataTypes.FloatType, "float32"),
          Map.entry(DataTypes.DoubleType, "float64"),
          Map.entry(DataTypes.BinaryType, "binary"),
          Map.entry(DataTypes.DateType, "date32"),
          Map.entry(DataTypes.VariantType, "struct"));

  private DefaultTypes() {}

  /** Whether a field has the default type for a Spark type, and so needs no conversion. */
  public static boolean isStoredPlainly(Field field, DataType type) {
    return !field.getMetadata().containsKey(Fields.SPARK_TYPE)
        && of(type).equals(LanceTypeNames.describe(field));
  }

  static TypeSpec of(DataType declared) {
    DataType type = SparkTypes.physical(declared);
    if (PLAIN.containsKey(type)) {
      return TypeSpec.of(PLAIN.get(type));
    } else if (type instanceof StringType) {
      return TypeSpec.of("string");
    } else if (type instanceof DecimalType decimal) {
      return TypeSpec.of("decimal128", decimal.precision(), decimal.scale());
    } else if (type instanceof TimestampType) {
      return TypeSpec.of("timestamp", "us", "UTC");
    } else if (type instanceof TimestampNTZType) {
      return TypeSpec.of("timestamp", "us");
    } else if (type instanceof DayTimeIntervalType) {
      return TypeSpec.of("duration", "us");
    } else if (type instanceof YearMonthIntervalType) {
      return TypeSpec.of("int32");
    } else if (SparkTypes.isTime(type)) {
      return TypeSpec.of("time64", "us");
    } else if (type instanceof ArrayType array) {
      return TypeSpec.of("list", of(array.elementType()));
    } else if (type instanceof MapType map) {
      return TypeSpec.of("map", of(map.keyType()), of(map.valueType()));
    } else if (type instanceof StructType) {
      return TypeSpec.of("struct");
    }
    throw Refusal.invalidType("Lance has no type for %s. Cast it to another".formatted(type.sql()));
  }
}
