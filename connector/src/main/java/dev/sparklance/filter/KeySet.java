package dev.sparklance.filter;

import java.io.Serializable;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The keys of one side of a join: a bitmap if they lie close together, and otherwise a Bloom
 * filter, which lets about one other key in a hundred through.
 *
 * @param size about how many distinct keys it has
 */
public record KeySet(long min, long max, boolean exact, long size, long[] words)
    implements Serializable {
  /** Gives a set that may travel apart from the tasks. Two are equal only if they are the same. */
  public interface Handle extends Supplier<KeySet>, Serializable {}

  private static final int BLOOM_BITS_PER_KEY = 16;

  /** A bitmap is quicker and exact, and so may be this many times as large as the Bloom filter. */
  private static final int BITMAP_ALLOWANCE = 8;

  private static final long SMALL_BITMAP = 1 << 19;
  private static final long LARGEST_BITMAP = 1 << 26;

  public static KeySet of(long[] keys) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (long key : keys) {
      min = Math.min(min, key);
      max = Math.max(max, key);
    }
    long bloomBits = (long) BLOOM_BITS_PER_KEY * keys.length;
    long span = keys.length == 0 ? 0 : max - min;
    boolean exact =
        span >= 0
            && span
                < Math.max(SMALL_BITMAP, Math.min(LARGEST_BITMAP, BITMAP_ALLOWANCE * bloomBits));
    long[] words = new long[(int) ((exact ? span : bloomBits) / Long.SIZE) + 1];
    long size = 0;
    for (long key : keys) {
      int word = exact ? (int) ((key - min) >> 6) : bloomWord(key, words.length);
      long bits = exact ? 1L << (key - min) : bloomBits(key);
      size += (words[word] & bits) == bits ? 0 : 1;
      words[word] |= bits;
    }
    return new KeySet(min, max, exact, size, words);
  }

  /** Whether values of a type can be keys. */
  public static boolean takes(DataType type) {
    return type instanceof IntegralType
        || type instanceof DatetimeType
        || type.equals(DataTypes.StringType);
  }

  /** A whole number or a time is its own key, and a string has a hash. */
  public static long keyOf(Object value) {
    return value instanceof UTF8String text
        ? XXH64.hashUnsafeBytes(text.getBaseObject(), text.getBaseOffset(), text.numBytes(), 0)
        : ((Number) value).longValue();
  }

  /** The whole number or time with a key, less any bits that its type has no room for. */
  public static Number valueOf(long key, DataType type) {
    return switch (type.defaultSize()) {
      case Byte.BYTES -> Byte.valueOf((byte) key);
      case Short.BYTES -> Short.valueOf((short) key);
      case Integer.BYTES -> Integer.valueOf((int) key);
      default -> Long.valueOf(key);
    };
  }

  /** The key of a value that is not NULL. */
  public static long keyAt(ColumnVector column, int row) {
    DataType type = column.dataType();
    if (type instanceof IntegerType || type instanceof DateType) {
      return column.getInt(row);
    } else if (type instanceof StringType) {
      return keyOf(column.getUTF8String(row));
    } else if (type instanceof ShortType) {
      return column.getShort(row);
    }
    return type instanceof ByteType ? column.getByte(row) : column.getLong(row);
  }

  public KeySet withWords(long[] others) {
    return new KeySet(min, max, exact, size, others);
  }

  public boolean mayContain(long key) {
    if (key < min || key > max) {
      return false;
    } else if (exact) {
      return (words[(int) ((key - min) >> 6)] >>> (key - min) & 1) != 0;
    }
    long bits = bloomBits(key);
    return (words[bloomWord(key, words.length)] & bits) == bits;
  }

  /**
   * At most about how many keys it has from one number to another. It counts no further than {@code
   * enough}.
   */
  public long countBetween(long least, long most, long enough) {
    if (least > max || most < min) {
      return 0;
    } else if (!exact || (least <= min && most >= max)) {
      return size;
    }
    long first = Math.max(least, min) - min;
    long last = Math.min(most, max) - min;
    long count = 0;
    for (int word = (int) (first >> 6); word <= last >> 6 && count < enough; word++) {
      count +=
          Long.bitCount(
              words[word]
                  & (word == first >> 6 ? -1L << first : -1L)
                  & (word == last >> 6 ? -1L >>> ~last : -1L));
    }
    return count;
  }

  private static int bloomWord(long key, int words) {
    return (int) (((hash(key) >>> 32) * words) >>> 32);
  }

  private static long bloomBits(long key) {
    long hash = hash(key);
    return 1L << hash | 1L << (hash >> 6) | 1L << (hash >> 12) | 1L << (hash >> 18);
  }

  private static long hash(long key) {
    return XXH64.hashLong(key, 0);
  }
}
