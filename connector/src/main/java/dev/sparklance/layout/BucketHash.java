package dev.sparklance.layout;

import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The bucket of a value. The hash is that of Lance's specification for shards, which is Spark's
 * variant of Murmur3 with the seed 0.
 */
public final class BucketHash {

  private BucketHash() {}

  /** {@code value} is in Spark's internal form. */
  public static int bucket(@Nullable Object value, int buckets) {
    return value == null ? 0 : (hash(value) & Integer.MAX_VALUE) % buckets;
  }

  private static int hash(Object value) {
    if (value instanceof Long whole) {
      return Murmur3_x86_32.hashLong(whole, 0);
    } else if (value instanceof UTF8String text) {
      return Murmur3_x86_32.hashUnsafeBytes(
          text.getBaseObject(), text.getBaseOffset(), text.numBytes(), 0);
    } else if (value instanceof byte[] bytes) {
      return hash(UTF8String.fromBytes(bytes));
    } else if (value instanceof Decimal decimal) {
      return hash(decimal.toJavaBigDecimal().stripTrailingZeros().unscaledValue().toByteArray());
    } else if (value instanceof Double number) {
      // Adding zero makes a negative zero positive.
      return hash(Double.doubleToLongBits(number + 0.0));
    } else if (value instanceof Float number) {
      return hash(Float.floatToIntBits(number + 0.0f));
    }
    return Murmur3_x86_32.hashInt(
        value instanceof Boolean flag ? Boolean.compare(flag, false) : ((Number) value).intValue(),
        0);
  }
}
