package dev.sparklance.write.column;

import dev.sparklance.error.Refusal;
import java.math.BigInteger;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DecimalType;

/** Integers of another width or sign than Spark's, each checked against the field's range. */
final class IntegerWriter extends FixedWidthWriter {
  private final BigInteger min;
  private final BigInteger max;
  private final long minLong;
  private final long maxLong;
  private final int sourceWidth;

  IntegerWriter(Target target) {
    super(target);
    boolean signed = ((ArrowType.Int) target.field().getType()).getIsSigned();
    BigInteger size = BigInteger.ONE.shiftLeft(8 * width - (signed ? 1 : 0));
    min = signed ? size.negate() : BigInteger.ZERO;
    max = size.subtract(BigInteger.ONE);
    minLong = min.longValueExact();
    maxLong = max.min(BigInteger.valueOf(Long.MAX_VALUE)).longValueExact();
    sourceWidth = target.source().defaultSize();
  }

  /** Reads an integer of any of Spark's widths. */
  static long read(SpecializedGetters row, int ordinal, int width) {
    return switch (width) {
      case 1 -> row.getByte(ordinal);
      case 2 -> row.getShort(ordinal);
      case 4 -> row.getInt(ordinal);
      default -> row.getLong(ordinal);
    };
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    if (target.source() instanceof DecimalType type) {
      BigInteger value = row.getDecimal(ordinal, type.precision(), type.scale()).toJavaBigInteger();
      if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
        throw outOfRange(value);
      }
      put(value.longValue());
    } else {
      long value = read(row, ordinal, sourceWidth);
      if (value < minLong || value > maxLong) {
        throw outOfRange(value);
      }
      put(value);
    }
  }

  private Refusal outOfRange(Object value) {
    return target.refusal(
        value, "it is out of range. Give a value from %s to %s".formatted(min, max));
  }
}
