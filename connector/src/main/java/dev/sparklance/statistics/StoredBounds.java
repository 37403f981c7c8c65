package dev.sparklance.statistics;

import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.schema.Ticks;
import dev.sparklance.table.ColumnStatistics;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Turns a file's bounds, which are in Lance's units, into the values that Spark sees. */
record StoredBounds(Field field, FilterColumn column) {

  private static final BigDecimal NANOS_PER_MICRO = BigDecimal.valueOf(Ticks.NANOS_PER_MICRO);

  Bounds of(ColumnStatistics stored, long rows) {
    long values = rows - stored.nulls();
    Object min = convert(stored.min(), RoundingMode.FLOOR);
    Object max = convert(stored.max(), RoundingMode.CEILING);
    boolean exact =
        stored.exact()
            && Objects.deepEquals(min, convert(stored.min(), RoundingMode.CEILING))
            && Objects.deepEquals(max, convert(stored.max(), RoundingMode.FLOOR));
    if (stored.nans() > 0) {
      max = ofDouble(Double.NaN);
      min = stored.nans() == values ? max : min;
    }
    boolean collated = column.type() instanceof StringType text && !text.supportsBinaryOrdering();
    return collated && !(exact && Objects.equals(min, max))
        ? new Bounds(null, null, stored.nulls(), values, false)
        : new Bounds(min, max, stored.nulls(), values, exact && min != null && max != null);
  }

  /** Null for a bound that Spark cannot hold, or that it shows as text. */
  private @Nullable Object convert(byte @Nullable [] bound, RoundingMode rounding) {
    DataType type = column.type();
    if (bound == null || type instanceof UserDefinedType) {
      return null;
    }
    try {
      return switch (field.getType().getTypeID()) {
        case Utf8, LargeUtf8 -> type instanceof StringType ? UTF8String.fromBytes(bound) : null;
        case Binary, LargeBinary, FixedSizeBinary -> type instanceof BinaryType ? bound : null;
        case FloatingPoint -> ofDouble(ByteBuffer.wrap(bound).getDouble());
        default -> type instanceof StringType ? null : ofUnits(new BigInteger(bound), rounding);
      };
    } catch (ArithmeticException e) {
      return null;
    }
  }

  private Object ofDouble(double value) {
    if (column.type() instanceof FloatType) {
      return (float) value;
    }
    return value;
  }

  /** {@code units} is a stored whole number. */
  private Object ofUnits(BigInteger units, RoundingMode rounding) {
    ArrowType stored = field.getType();
    DataType type = column.type();
    if (type instanceof DecimalType decimal) {
      int scale = stored instanceof ArrowType.Decimal digits ? digits.getScale() : 0;
      return Decimal.apply(new BigDecimal(units, scale), decimal.precision(), decimal.scale());
    } else if (stored instanceof ArrowType.Date date) {
      return Math.toIntExact(
          Math.floorDiv(
              units.longValueExact(), date.getUnit() == DateUnit.DAY ? 1 : Ticks.MILLIS_PER_DAY));
    } else if (Ticks.isTemporal(stored)) {
      long micros =
          new BigDecimal(units)
              .multiply(BigDecimal.valueOf(Ticks.nanosPerTick(stored)))
              .divide(
                  NANOS_PER_MICRO,
                  0,
                  column.truncatesNanos() && !(stored instanceof ArrowType.Duration)
                      ? RoundingMode.FLOOR
                      : rounding)
              .longValueExact();
      return stored instanceof ArrowType.Time ? micros * Ticks.NANOS_PER_MICRO : micros;
    } else if (type instanceof BooleanType) {
      return units.signum() != 0;
    }
    return switch (type.defaultSize()) {
      case Byte.BYTES -> Byte.valueOf(units.byteValueExact());
      case Short.BYTES -> Short.valueOf(units.shortValueExact());
      case Integer.BYTES -> Integer.valueOf(units.intValueExact());
      default -> Long.valueOf(units.longValueExact());
    };
  }
}
