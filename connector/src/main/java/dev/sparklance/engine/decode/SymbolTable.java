package dev.sparklance.engine.decode;

import java.util.Objects;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** A page's FSST symbols: the up to 8 bytes for which each byte of a compressed string stands. */
final class SymbolTable {
  private static final int ESCAPE = 255;
  private static final int HEADER = Long.BYTES;
  private static final long IN_USE = 1 << 24;

  private final long[] symbols = new long[ESCAPE + 1];
  private final byte[] lengths = new byte[ESCAPE + 1];

  private SymbolTable(Slice table) {
    int count = (int) table.unsigned(0, 1);
    for (int i = 0; i < count; i++) {
      symbols[i] = table.unsigned(HEADER + Long.BYTES * i, Long.BYTES);
      lengths[i] =
          (byte)
              Objects.checkIndex(
                  table.unsigned(HEADER + Long.BYTES * count + i, 1), Long.BYTES + 1);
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
    int end = start;
    for (int i = codes.start(), last = i + codes.length(); i < last; i++) {
      int code = in[i] & 0xff;
      if (code == ESCAPE) {
        bytes[end++] = in[++i];
      } else {
        Platform.putLong(bytes, (long) Platform.BYTE_ARRAY_OFFSET + end, symbols[code]);
        end += lengths[code];
      }
    }
    out.usedBytes = end;
    out.setSpan(index, start, end - start);
  }
}
