package dev.sparklance.write.column;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.unsafe.Platform;

/** Decimals of either width and any scale, from decimals, integers or text. */
final class DecimalWriter extends FixedWidthWriter {
  private final int precision;
  private final int scale;
  private final boolean fitsLong;

  DecimalWriter(Target target) {
    super(target);
    ArrowType.Decimal stored = (ArrowType.Decimal) target.field().getType();
    precision = stored.getPrecision();
    scale = stored.getScale();
    fitsLong =
        target.source() instanceof DecimalType source
            && source.scale() == scale
            && source.precision() <= Math.min(precision, Decimal.MAX_LONG_DIGITS());
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    if (fitsLong) {
      long units =
          row.getDecimal(ordinal, ((DecimalType) target.source()).precision(), scale)
              .toUnscaledLong();
      long address = data.append(width);
      Platform.putLong(null, address, units);
      for (int word = 8; word < width; word += 8) {
        Platform.putLong(null, address + word, units >> 63);
      }
    } else {
      BigInteger units = units(read(row, ordinal));
      long address = data.append(width);
      for (int word = 0; word < width; word += 8) {
        Platform.putLong(null, address + word, units.shiftRight(8 * word).longValue());
      }
    }
  }

  private BigDecimal read(SpecializedGetters row, int ordinal) {
    if (target.source() instanceof DecimalType source) {
      return row.getDecimal(ordinal, source.precision(), source.scale()).toJavaBigDecimal();
    }
    if (target.source() instanceof IntegralType) {
      return BigDecimal.valueOf(IntegerWriter.read(row, ordinal, target.source().defaultSize()));
    }
    String text = row.getUTF8String(ordinal).toString();
    try {
      return new BigDecimal(text.strip());
    } catch (NumberFormatException e) {
      throw target.refusal("'" + text + "'", "it is not a number. Give digits, such as -12.5");
    }
  }

  private BigInteger units(BigDecimal value) {
    BigDecimal digits = value.scale() == scale ? value : value.stripTrailingZeros();
    if (value.signum() != 0
        && (digits.scale() > scale
            || (long) digits.precision() - digits.scale() > precision - scale)) {
      throw target.refusal(
          value, "it has digits that the type cannot hold. Round it, or declare a wider type");
    }
    return value.signum() == 0 ? BigInteger.ZERO : digits.setScale(scale).unscaledValue();
  }
}
