package dev.sparklance.scan.vector;

import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings and binaries of every layout. A string is not copied. */
final class BytesColumn extends OffHeapColumn {
  private final long data;
  private final Offsets offsets;

  BytesColumn(DataType type, FieldVector vector) {
    super(type, vector);
    data = vector.getDataBuffer().memoryAddress();
    offsets = new Offsets(vector);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    long start = offsets.start(row);
    return UTF8String.fromAddress(null, data + start, (int) (offsets.start(row + 1) - start));
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    if (isNullAt(row)) {
      return null;
    }
    byte[] bytes = new byte[offsets.length(row)];
    Platform.copyMemory(
        null, data + offsets.start(row), bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    return bytes;
  }
}
