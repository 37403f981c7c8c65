package dev.sparklance.engine.statistics;

import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.ColumnStatistics;
import java.util.Arrays;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings and binaries, in the order of their bytes. Most are told apart by their first eight. */
final class BytesCollector extends ColumnCollector {

  private final int longest;
  private final int fixedWidth;
  private final Extreme min = new Extreme(-1);
  private final Extreme max = new Extreme(1);
  private long longestValue;

  /** The least or the greatest value so far, cut one byte after the longest bound. */
  private static final class Extreme {

    final int side;
    @Nullable UTF8String value;
    long prefix;

    Extreme(int side) {
      this.side = side;
      prefix = side < 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
    }

    void offer(long address, int length, long itsPrefix) {
      UTF8String best = value;
      boolean tied = best != null && itsPrefix == prefix;
      if (tied && length <= Long.BYTES && length == Objects.requireNonNull(best).numBytes()) {
        return;
      }
      UTF8String offered = UTF8String.fromAddress(null, address, length);
      if (!tied || Integer.signum(offered.binaryCompare(best)) == side) {
        value = offered;
        prefix = itsPrefix;
      }
    }

    void detach() {
      value = value == null ? null : value.copy();
    }
  }

  BytesCollector(Field field, int longest) {
    super(field);
    this.longest = longest;
    fixedWidth = Widths.scalar(field.getType());
  }

  @Override
  void addValues(FieldData data, int from, int to) {
    long offsets = data.buffers().get(1).memoryAddress();
    long bytes = data.buffers().get(data.buffers().size() - 1).memoryAddress();
    int width = data.offsetWidth();
    long limit = bytes + offset(offsets, width, to);
    long start = bytes + offset(offsets, width, from);
    for (int slot = from; slot < to; slot++) {
      long end = bytes + offset(offsets, width, slot + 1);
      int length = (int) Math.min(end - start, longest + 1L);
      longestValue = Math.max(longestValue, end - start);
      long prefix = prefix(start, length, limit);
      if (prefix <= min.prefix) {
        min.offer(start, length, prefix);
      }
      if (prefix >= max.prefix) {
        max.offer(start, length, prefix);
      }
      start = end;
    }
  }

  private long offset(long offsets, int width, int slot) {
    return fixedWidth >= 0
        ? (long) slot * fixedWidth
        : WholeNumberCollector.unsigned(offsets + (long) slot * width, width);
  }

  /**
   * The first eight bytes, as a number that sorts like them. Nothing past {@code limit} is read.
   */
  private static long prefix(long address, int length, long limit) {
    long word = 0;
    if (address + Long.BYTES <= limit) {
      word =
          Platform.getLong(null, address)
              & (length >= Long.BYTES ? -1 : (1L << (Byte.SIZE * length)) - 1);
    } else {
      for (int i = 0; i < length; i++) {
        word |= Byte.toUnsignedLong(Platform.getByte(null, address + i)) << (Byte.SIZE * i);
      }
    }
    return Long.reverseBytes(word) ^ Long.MIN_VALUE;
  }

  @Override
  void endBatch() {
    min.detach();
    max.detach();
  }

  @Override
  ColumnStatistics finish() {
    if (min.value == null || max.value == null) {
      return new ColumnStatistics(fieldId, null, null, nulls, 0, true, 0);
    }
    byte[] least = min.value.getBytes();
    byte[] most = max.value.getBytes();
    return new ColumnStatistics(
        fieldId,
        ArrayUtils.subarray(least, 0, longest),
        most.length > longest ? above(most) : most,
        nulls,
        0,
        least.length <= longest && most.length <= longest,
        longestValue);
  }

  /** A short bound above all values that start like this one. */
  private byte @Nullable [] above(byte[] value) {
    for (int last = longest - 1; last >= 0; last--) {
      if (value[last] != (byte) 0xFF) {
        byte[] bound = Arrays.copyOf(value, last + 1);
        bound[last]++;
        return bound;
      }
    }
    return null;
  }
}
