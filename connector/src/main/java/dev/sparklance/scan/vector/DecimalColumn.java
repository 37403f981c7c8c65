package dev.sparklance.scan.vector;

import dev.sparklance.schema.Widths;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Decimals of either width and any scale, and uint64. Those too long for Spark are text. */
final class DecimalColumn extends OffHeapColumn {
  private final long data;
  private final int width;
  private final int storedScale;
  private final boolean signed;

  DecimalColumn(DataType type, ValueVector vector, ArrowType stored) {
    super(type, vector);
    data = vector.getDataBuffer().memoryAddress();
    width = Widths.scalar(stored);
    signed = stored instanceof ArrowType.Decimal;
    storedScale = stored instanceof ArrowType.Decimal decimal ? decimal.getScale() : 0;
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    long low = Platform.getLong(null, data + (long) width * row);
    if (scale == storedScale && precision <= Decimal.MAX_LONG_DIGITS()) {
      return Decimal.createUnsafe(low, precision, scale);
    }
    return scale == storedScale && fitsLong(row, low)
        ? Decimal.apply(low, precision, scale)
        : Decimal.apply(value(row), precision, scale);
  }

  private boolean fitsLong(int row, long low) {
    return signed
        ? width == 16 && Platform.getLong(null, data + 16L * row + 8) == low >> 63
        : low >= 0;
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : UTF8String.fromString(value(row).toPlainString());
  }

  private BigDecimal value(int row) {
    ByteBuffer bigEndian = ByteBuffer.allocate(width);
    for (int word = width - 8; word >= 0; word -= 8) {
      bigEndian.putLong(Platform.getLong(null, data + (long) width * row + word));
    }
    return new BigDecimal(
        signed ? new BigInteger(bigEndian.array()) : new BigInteger(1, bigEndian.array()),
        storedScale);
  }
}
