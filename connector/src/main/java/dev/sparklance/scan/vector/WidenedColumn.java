package dev.sparklance.scan.vector;

import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.ValueVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;

/** Unsigned integers and float16, each as the next wider type. */
final class WidenedColumn extends OffHeapColumn {
  private final long data;

  WidenedColumn(DataType type, ValueVector vector) {
    super(type, vector);
    data = vector.getDataBuffer().memoryAddress();
  }

  @Override
  public short getShort(int row) {
    return (short) Byte.toUnsignedInt(Platform.getByte(null, data + row));
  }

  @Override
  public int getInt(int row) {
    return Short.toUnsignedInt(Platform.getShort(null, data + 2L * row));
  }

  @Override
  public long getLong(int row) {
    return Integer.toUnsignedLong(Platform.getInt(null, data + 4L * row));
  }

  @Override
  public float getFloat(int row) {
    return isNullAt(row) ? Float.NaN : Float16.toFloat(Platform.getShort(null, data + 2L * row));
  }
}
