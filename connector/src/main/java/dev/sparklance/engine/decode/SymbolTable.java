package dev.sparklance.engine.decode;

import java.util.Objects;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** A page's FSST symbols: the up to 8 bytes for which each byte of a compressed string stands. */
final class SymbolTable {
  private static final int ESCAPE = 255;
  private static final int HEADER = Long.BYTES;
  private static final long IN_USE = 1 << 24;

  /** For each code, its bytes and then their number. */
  private final long[] entries = new long[2 * (ESCAPE + 1)];

  private SymbolTable(Slice table) {
    int count = (int) table.unsigned(0, 1);
    for (int i = 0; i < count; i++) {
      entries[2 * i] = table.unsigned(HEADER + Long.BYTES * i, Long.BYTES);
      entries[2 * i + 1] =
          Objects.checkIndex(table.unsigned(HEADER + Long.BYTES * count + i, 1), Long.BYTES + 1);
    }
  }

  /** Null if the writer left the strings as they were. */
  static @Nullable SymbolTable of(Slice table) {
    return (table.unsigned(0, HEADER) & IN_USE) == 0 ? null : new SymbolTable(table);
  }

  /** Makes a compressed string the value at an index. */
  void expand(Slice codes, Values out, int index) {
    out.reserve((long) Long.BYTES * codes.length());
    byte[] in = codes.array();
    byte[] bytes = out.bytes;
    int start = out.usedBytes;
    long at = codes.address(codes.length());
    long last = at + codes.length();
    long to = (long) Platform.BYTE_ARRAY_OFFSET + start;
    while (at < last) {
      if (last - at >= Long.BYTES && !hasEscape(Platform.getLong(in, at))) {
        long eight = Platform.getLong(in, at);
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
          to = put((int) (eight >>> shift) & 0xff, bytes, to);
        }
        at += Long.BYTES;
      } else if (Platform.getByte(in, at++) != (byte) ESCAPE) {
        to = put(Platform.getByte(in, at - 1) & 0xff, bytes, to);
      } else if (at < last) {
        Platform.putByte(bytes, to++, Platform.getByte(in, at++));
      }
    }
    int end = (int) (to - Platform.BYTE_ARRAY_OFFSET);

    out.usedBytes = end;
    out.setSpan(index, start, end - start);
  }

  private long put(int code, byte[] bytes, long to) {
    Platform.putLong(bytes, to, Platform.getLong(entries, Platform.LONG_ARRAY_OFFSET + 16L * code));
    return to + Platform.getLong(entries, Platform.LONG_ARRAY_OFFSET + 16L * code + Long.BYTES);
  }

  /**
   * Whether any of eight codes is {@link #ESCAPE}, which is when its complement has a zero byte.
   */
  private static boolean hasEscape(long codes) {
    return ((~codes - 0x0101010101010101L) & codes & 0x8080808080808080L) != 0;
  }
}
