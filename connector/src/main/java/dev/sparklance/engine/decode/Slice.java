package dev.sparklance.engine.decode;

import java.util.Objects;
import org.apache.spark.unsafe.Platform;

/**
 * Part of an array. The decoders' loops read it unchecked, from an {@link #address} that is checked
 * once.
 */
record Slice(byte[] array, int start, int length) {
  Slice {
    Objects.checkFromIndexSize(start, length, array.length);
  }

  Slice(byte[] array) {
    this(array, 0, array.length);
  }

  Slice part(long from, long bytes) {
    Objects.checkFromIndexSize(from, bytes, length);
    return new Slice(array, start + (int) from, (int) bytes);
  }

  Slice from(long position) {
    return part(position, length - position);
  }

  /** Where Spark's {@link Platform} finds it in its array. It must have at least so many bytes. */
  long address(long bytes) {
    Objects.checkFromIndexSize(0, bytes, length);
    return (long) Platform.BYTE_ARRAY_OFFSET + start;
  }

  /** A little-endian number. */
  long unsigned(int position, int bytes) {
    Objects.checkFromIndexSize(position, bytes, length);
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value |= Byte.toUnsignedLong(array[start + position + i]) << (Byte.SIZE * i);
    }
    return value;
  }
}
