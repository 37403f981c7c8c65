package dev.sparklance.engine.decode;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One column's values for a {@link Selection}, in arrays that the next read fills again. A number
 * has its sign extended. A run of bytes is given by where it lies in {@link #bytes}.
 */
public final class Values {
  /** A decoder may write a whole word where one byte is left to write. */
  private static final int SLACK = Long.BYTES;

  final long[] numbers;
  byte[] bytes = new byte[0];
  int usedBytes;

  /** Of runs of bytes, if the numbers are keys into it. */
  @Nullable Values dictionary;

  private @Nullable Values levels;
  private boolean hasLevels;
  private long @Nullable [] scratch;

  Values(int capacity) {
    numbers = new long[capacity];
  }

  /** The values, or their keys if there is a {@link #dictionary}. A NULL's has no meaning. */
  public long[] numbers() {
    return numbers;
  }

  /** Not 0 for a NULL. There are none if no value is NULL. */
  public long @Nullable [] nulls() {
    return hasLevels && levels != null ? levels.numbers : null;
  }

  /** The same object for as long as the values come from one page. */
  public @Nullable Values dictionary() {
    return dictionary;
  }

  public byte[] bytes() {
    return dictionary == null ? bytes : dictionary.bytes;
  }

  public int start(int index) {
    return (int) (span(index) >>> Integer.SIZE);
  }

  public int length(int index) {
    return (int) span(index);
  }

  void clear() {
    usedBytes = 0;
    dictionary = null;
    hasLevels = false;
  }

  /** Where Lance's definition levels go. */
  Values levels() {
    hasLevels = true;
    levels = Objects.requireNonNullElseGet(levels, () -> new Values(numbers.length));
    return levels;
  }

  long[] scratch() {
    scratch = Objects.requireNonNullElseGet(scratch, () -> new long[PackedNumbers.BLOCK]);
    return scratch;
  }

  /** Makes room for more bytes after those in use. */
  void reserve(long more) {
    int needed = Math.toIntExact(usedBytes + more + SLACK);
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, bytes.length + bytes.length / 2));
    }
  }

  /** Returns where the bytes now start. */
  int append(Slice more) {
    reserve(more.length());
    System.arraycopy(more.array(), more.start(), bytes, usedBytes, more.length());
    usedBytes += more.length();
    return usedBytes - more.length();
  }

  void setSpan(int index, int start, int length) {
    numbers[index] =
        (long) Objects.checkFromIndexSize(start, length, usedBytes) << Integer.SIZE | length;
  }

  /** Keeps some of the values, which are those of all rows from {@code first} on. */
  void keep(Selection some, int first) {
    int[] rows = some.rows();
    for (int i = 0; i < some.count(); i++) {
      numbers[i] = numbers[rows[i] - first];
    }
    if (hasLevels) {
      levels().keep(some, first);
    }
  }

  private long span(int index) {
    return dictionary == null ? numbers[index] : dictionary.numbers[(int) numbers[index]];
  }
}
