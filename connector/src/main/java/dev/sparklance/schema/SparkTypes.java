package dev.sparklance.schema;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import java.io.Serializable;
import java.security.Timestamp;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * How Spark sees Lance's types.
 *
 * @param nanosAsText whether nanosecond columns are strings
 * @param timeEnabled whether this Spark has TIME, and has it switched on
 * @param verbatim whether values are only to be copied, so that none may be converted
 */
public record SparkTypes(boolean nanosAsText, boolean timeEnabled, boolean verbatim)
    implements Serializable {
  public static final SparkTypes PLAIN = new SparkTypes(false, false, false);
  public static final SparkTypes VERBATIM = new SparkTypes(false, false, true);

  /** A blob that is only copied: its bytes in pieces, or else the reference that it is. */
  public static final StructType VERBATIM_BLOB =
      new StructType()
          .add("pieces", DataTypes.createArrayType(DataTypes.BinaryType))
          .add("position", DataTypes.LongType)
          .add("size", DataTypes.LongType)
          .add("blob_id", DataTypes.LongType)
          .add("blob_uri", DataTypes.StringType);

  public static SparkTypes of(Options options) {
    return new SparkTypes(
        options.get(Settings.NANOS).equals("string"),
        SQLConf.get().isModifiable("spark.sql.timeType.enabled")
            && Boolean.parseBoolean(SQLConf.get().getConfString("spark.sql.timeType.enabled")),
        false);
  }

  /** Whether this is TIME, whose class Spark 4.0 lacks. */
  public static boolean isTime(DataType type) {
    return type.typeName().startsWith("time(");
  }

  /** The type of the values that Spark holds in rows for {@code type}. */
  public static DataType physical(DataType type) {
    return type instanceof UserDefinedType<?> custom ? custom.sqlType() : type;
  }

  public StructType schema(TableSchema schema) {
    return struct(schema.fields());
  }

  public StructField field(Field field) {
    DataType type = type(field);
    TypeSpec stored = LanceTypeNames.describe(field);
    Optional<TypeSpec> declaration =
        Optional.of(stored).filter(spec -> !spec.equals(DefaultTypes.of(type)));
    return new StructField(
        field.getName(), type, field.isNullable(), FieldMetadata.toSpark(field, declaration));
  }

  public DataType type(Field field) {
    String sparkType = field.getMetadata().get(Fields.SPARK_TYPE);
    if (sparkType != null
        && !verbatim
        && (timeEnabled || !(field.getType() instanceof ArrowType.Time))) {
      return sparkType.startsWith("{")
          ? userDefined(sparkType, field)
          : DataType.fromDDL(sparkType);
    }
    return plainType(field);
  }

  private DataType userDefined(String json, Field field) {
    try {
      return DataType.fromJson(json);
    } catch (Exception classNotOnThisClassPath) {
      return plainType(field);
    }
  }

  private DataType plainType(Field field) {
    if (Fields.isBlob(field)) {
      return verbatim && Fields.isBlobV2(field) ? VERBATIM_BLOB : DataTypes.BinaryType;
    }
    if (Fields.isJson(field)) {
      return DataTypes.StringType;
    }
    ArrowType type = field.getType();
    if (verbatim && Ticks.isTemporal(type)) {
      return Widths.scalar(type) == 4 ? DataTypes.IntegerType : DataTypes.LongType;
    }
    return switch (type.getTypeID()) {
      case Null -> DataTypes.NullType;
      case Bool -> DataTypes.BooleanType;
      case Int -> integer((ArrowType.Int) type);
      case FloatingPoint ->
          ((ArrowType.FloatingPoint) type).getPrecision() == FloatingPointPrecision.DOUBLE
              ? DataTypes.DoubleType
              : DataTypes.FloatType;
      case Decimal -> decimal((ArrowType.Decimal) type);
      case Utf8, LargeUtf8 -> DataTypes.StringType;
      case Binary, LargeBinary, FixedSizeBinary -> DataTypes.BinaryType;
      case Date -> DataTypes.DateType;
      case Timestamp -> {
        ArrowType.Timestamp timestamp = (ArrowType.Timestamp) type;
        yield orText(
            timestamp.getUnit(),
            timestamp.getTimezone() == null ? DataTypes.TimestampNTZType : DataTypes.TimestampType);
      }
      case Duration ->
          orText(((ArrowType.Duration) type).getUnit(), DataTypes.createDayTimeIntervalType());
      case Time -> time(((ArrowType.Time) type).getUnit());
      case List, LargeList, FixedSizeList ->
          DataTypes.createArrayType(type(Fields.item(field)), Fields.item(field).isNullable());
      case Map -> {
        List<Field> entry = Fields.item(field).getChildren();
        yield DataTypes.createMapType(
            type(entry.get(0)), type(entry.get(1)), entry.get(1).isNullable());
      }
      case Struct -> struct(field.getChildren());
      default ->
          throw Refusal.invalidType(
              "Column '%s' has the Arrow type %s, which Spark cannot present."
                  .formatted(field.getName(), type));
    };
  }

  private StructType struct(List<Field> fields) {
    return new StructType(fields.stream().map(this::field).toArray(StructField[]::new));
  }

  private static DataType integer(ArrowType.Int type) {
    return switch (type.getIsSigned() ? type.getBitWidth() : type.getBitWidth() * 2) {
      case 8 -> DataTypes.ByteType;
      case 16 -> DataTypes.ShortType;
      case 32 -> DataTypes.IntegerType;
      case 64 -> DataTypes.LongType;
      default -> DataTypes.createDecimalType(20, 0);
    };
  }

  private static DataType decimal(ArrowType.Decimal type) {
    int digits = type.getPrecision() - Math.min(type.getScale(), 0);
    return digits > DecimalType.MAX_PRECISION()
        ? DataTypes.StringType
        : DataTypes.createDecimalType(digits, Math.max(type.getScale(), 0));
  }

  private DataType time(TimeUnit unit) {
    int digits = Math.min(6, 3 * unit.getFlatbufID());
    return timeEnabled
        ? orText(unit, DataType.fromDDL("TIME(" + digits + ")"))
        : DataTypes.StringType;
  }

  private DataType orText(TimeUnit unit, DataType type) {
    return nanosAsText && unit == TimeUnit.NANOSECOND ? DataTypes.StringType : type;
  }
}
