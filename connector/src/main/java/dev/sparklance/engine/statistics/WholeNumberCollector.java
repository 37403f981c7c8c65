package dev.sparklance.engine.statistics;

import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.ColumnStatistics;
import java.math.BigInteger;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Booleans, integers, decimals and times. */
final class WholeNumberCollector extends ColumnCollector {

  private final int width;
  private final boolean signed;
  private long min = Long.MAX_VALUE;
  private long max = Long.MIN_VALUE;

  /** The bounds of the values that do not fit a long. */
  private @Nullable BigInteger wideMin;

  private @Nullable BigInteger wideMax;

  WholeNumberCollector(Field field) {
    super(field);
    width = Widths.scalar(field.getType());
    signed = !(field.getType() instanceof ArrowType.Int integer) || integer.getIsSigned();
  }

  static long unsigned(long address, int width) {
    return switch (width) {
      case 1 -> Byte.toUnsignedLong(Platform.getByte(null, address));
      case 2 -> Short.toUnsignedLong(Platform.getShort(null, address));
      case 4 -> Integer.toUnsignedLong(Platform.getInt(null, address));
      default -> Platform.getLong(null, address);
    };
  }

  @Override
  void addValues(FieldData data, int from, int to) {
    ArrowBuf values = data.buffers().get(1);
    long start = values.memoryAddress() + (long) from * width;
    if (data.type() instanceof ArrowType.Bool) {
      for (int slot = from; slot < to && (min > 0 || max < 1); slot++) {
        include(FieldData.bit(values, slot) ? 1 : 0);
      }
    } else if (width < Long.BYTES || (width == Long.BYTES && signed)) {
      addNarrow(start, to - from);
    } else {
      addWide(start, to - from);
    }
  }

  private void addNarrow(long start, int count) {
    int unused = signed ? Long.SIZE - Byte.SIZE * width : 0;
    long least = min;
    long most = max;
    for (int i = 0; i < count; i++) {
      long value = unsigned(start + (long) i * width, width) << unused >> unused;
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
    min = least;
    max = most;
  }

  private void addWide(long start, int count) {
    for (long at = start; at < start + (long) count * width; at += width) {
      long low = Platform.getLong(null, at);
      boolean fits = signed || low >= 0;
      for (int word = Long.BYTES; word < width; word += Long.BYTES) {
        fits &= Platform.getLong(null, at + word) == low >> 63;
      }
      if (fits) {
        include(low);
      } else {
        byte[] bytes = new byte[width];
        Platform.copyMemory(null, at, bytes, Platform.BYTE_ARRAY_OFFSET, width);
        ArrayUtils.reverse(bytes);
        include(signed ? new BigInteger(bytes) : new BigInteger(1, bytes));
      }
    }
  }

  private void include(long value) {
    min = Math.min(min, value);
    max = Math.max(max, value);
  }

  private void include(BigInteger value) {
    wideMin = wideMin == null ? value : wideMin.min(value);
    wideMax = wideMax == null ? value : wideMax.max(value);
  }

  @Override
  ColumnStatistics finish() {
    if (min <= max) {
      include(BigInteger.valueOf(min));
      include(BigInteger.valueOf(max));
    }
    return new ColumnStatistics(
        fieldId,
        wideMin == null ? null : wideMin.toByteArray(),
        wideMax == null ? null : wideMax.toByteArray(),
        nulls,
        0,
        true);
  }
}
