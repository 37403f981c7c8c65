package dev.sparklance.aggregate.jvm;

import dev.sparklance.engine.decode.Values;
import dev.sparklance.scan.decode.DecodedColumn;
import dev.sparklance.scan.decode.DecodingReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Gives each string a number. A short one's number holds its bytes, and each entry of a dictionary
 * is looked up once.
 */
final class StringKeys {
  private static final int SHORT_BYTES = Long.BYTES - 1;
  private static final long UNKNOWN = Long.MIN_VALUE;

  /** What the heap takes for a string beside its bytes. */
  private static final int ENTRY_BYTES = 128;

  private final long[] keys = new long[DecodingReader.BATCH_ROWS];
  private final Map<UTF8String, Integer> numbers = new HashMap<>();
  private final List<UTF8String> strings = new ArrayList<>();
  private @Nullable Values dictionary;
  private long[] byEntry = {};
  private long bytes;

  long bytes() {
    return bytes;
  }

  long[] of(Values values, int rows) {
    Values entries = values.dictionary();
    long[] nulls = values.nulls();
    if (entries == null) {
      for (int i = 0; i < rows; i++) {
        keys[i] = nulls != null && nulls[i] != 0 ? 0 : keyOf(values, i);
      }
      return keys;
    }
    if (!entries.equals(dictionary)) {
      dictionary = entries;
      byEntry = new long[entries.numbers().length];
      Arrays.fill(byEntry, UNKNOWN);
    }
    long[] indices = values.numbers();
    for (int i = 0; i < rows; i++) {
      int entry = (int) indices[i];
      if (byEntry[entry] == UNKNOWN) {
        byEntry[entry] = keyOf(entries, entry);
      }
      keys[i] = byEntry[entry];
    }
    return keys;
  }

  UTF8String stringOf(long key) {
    if (key < 0) {
      return strings.get((int) ~key);
    }
    byte[] text = new byte[(63 - Long.numberOfLeadingZeros(key)) / Byte.SIZE];
    for (int i = 0; i < text.length; i++) {
      text[i] = (byte) (key >> (Byte.SIZE * (text.length - 1 - i)));
    }
    return UTF8String.fromBytes(text);
  }

  /** A 1 and then the bytes, or else the complement of the string's place in the list. */
  private long keyOf(Values values, int index) {
    int length = values.length(index);
    if (length > SHORT_BYTES) {
      return ~numberOf(DecodedColumn.string(values, index));
    }
    byte[] text = values.bytes();
    long key = 1;
    for (int i = values.start(index), end = i + length; i < end; i++) {
      key = key << Byte.SIZE | (text[i] & 0xff);
    }
    return key;
  }

  private int numberOf(UTF8String text) {
    Integer known = numbers.get(text);
    if (known != null) {
      return known;
    }
    UTF8String copy = text.copy();
    numbers.put(copy, strings.size());
    strings.add(copy);
    bytes += ENTRY_BYTES + copy.numBytes();
    return strings.size() - 1;
  }
}
