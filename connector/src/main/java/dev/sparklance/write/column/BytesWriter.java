package dev.sparklance.write.column;

import dev.sparklance.option.FileFormat;
import java.util.HexFormat;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings and binaries of any length. */
class BytesWriter extends ColumnWriter {
  private static final long HIGH_BITS = 0x8080808080808080L;

  /** Up to this length, a loop is quicker than the call that copies memory. */
  private static final int SHORT = 64;

  private final OffsetWriter offsets;
  private final OffHeapBuffer data;
  private final boolean text;

  BytesWriter(Target target) {
    super(target);
    offsets = new OffsetWriter(target);
    data = target.batch().newBuffer();
    text = target.source() instanceof StringType;
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    put(text ? row.getUTF8String(ordinal) : bytesOf(row, ordinal));
  }

  /** An UnsafeRow pads each value to whole words, so a short one is copied and checked by words. */
  final void writePresent(UnsafeRow row, int ordinal) {
    UTF8String value = row.getUTF8String(ordinal);
    int length = value.numBytes();
    if (length > SHORT) {
      put(value);
    } else {
      long address = append(length);
      long seen = 0;
      for (int i = 0; i < length; i += Long.BYTES) {
        long word = Platform.getLong(value.getBaseObject(), value.getBaseOffset() + i);
        Platform.putLong(null, address + i, word);
        seen |= word;
      }
      if (text && (seen & HIGH_BITS) != 0) {
        requireValid(row.getUTF8String(ordinal));
      }
    }
    countWritten(1);
  }

  private void put(UTF8String value) {
    long address = append(value.numBytes());
    copy(value.getBaseObject(), value.getBaseOffset(), address, value.numBytes());
    if (text && !isAscii(address, value.numBytes())) {
      requireValid(value);
    }
  }

  /** Spark's strings may hold any bytes. Lance would store them, and fail on every read. */
  final void requireValid(UTF8String value) {
    if (!value.isValid()) {
      throw target.refusal(
          "X'" + HexFormat.of().formatHex(value.getBytes()) + "'",
          "it is not valid UTF-8. Use make_valid_utf8, or a BINARY column");
    }
  }

  final void put(byte[] value) {
    copy(value, Platform.BYTE_ARRAY_OFFSET, append(value.length), value.length);
  }

  /** Makes room for a value, and returns its address. A word past its end may be used too. */
  private long append(int length) {
    if (length == 0 && target.batch().format == FileFormat.LEGACY && target.field().isNullable()) {
      throw target.refusal(
          "an empty value", "the legacy format would store NULL. Use data_storage_version 2.2");
    }
    long address = data.append(length, Long.BYTES);
    offsets.end(data.size());
    target.batch().variableBytes += length;
    return address;
  }

  private static void copy(@Nullable Object base, long from, long to, int length) {
    if (length > SHORT) {
      Platform.copyMemory(base, from, null, to, length);
    } else if (length >= Long.BYTES) {
      int last = length - Long.BYTES;
      for (int i = 0; i < last; i += Long.BYTES) {
        Platform.putLong(null, to + i, Platform.getLong(base, from + i));
      }
      Platform.putLong(null, to + last, Platform.getLong(base, from + last));
    } else {
      for (int i = 0; i < length; i++) {
        Platform.putByte(null, to + i, Platform.getByte(base, from + i));
      }
    }
  }

  private static boolean isAscii(long address, int length) {
    long seen = 0;
    int whole = length & -Long.BYTES;
    for (int i = 0; i < whole; i += Long.BYTES) {
      seen |= Platform.getLong(null, address + i);
    }
    seen |= Platform.getLong(null, address + whole) & ((1L << (8 * (length - whole))) - 1);
    return (seen & HIGH_BITS) == 0;
  }

  @Override
  final void writeFiller() {
    offsets.end(data.size());
  }

  @Override
  final void drainValues() {
    offsets.drain();
    target.batch().add(data);
  }
}
