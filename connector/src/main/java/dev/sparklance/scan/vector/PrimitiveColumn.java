package dev.sparklance.scan.vector;

import java.util.stream.IntStream;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;

/** Values that Arrow lays out as Spark wants them. An embedding is handed out as one copy. */
final class PrimitiveColumn extends OffHeapColumn {
  private final long data;

  PrimitiveColumn(DataType type, ValueVector vector) {
    super(type, vector);
    data = vector instanceof NullVector ? 0 : vector.getDataBuffer().memoryAddress();
  }

  @Override
  public boolean getBoolean(int row) {
    return bit(data, row);
  }

  @Override
  public byte getByte(int row) {
    return Platform.getByte(null, data + row);
  }

  @Override
  public short getShort(int row) {
    return Platform.getShort(null, data + 2L * row);
  }

  @Override
  public int getInt(int row) {
    return Platform.getInt(null, data + 4L * row);
  }

  @Override
  public long getLong(int row) {
    return Platform.getLong(null, data + 8L * row);
  }

  @Override
  public float getFloat(int row) {
    return Platform.getFloat(null, data + 4L * row);
  }

  @Override
  public double getDouble(int row) {
    return Platform.getDouble(null, data + 8L * row);
  }

  @Override
  public int[] getInts(int row, int count) {
    return copy(new int[count], Platform.INT_ARRAY_OFFSET, 4L * row, 4L * count);
  }

  @Override
  public long[] getLongs(int row, int count) {
    return copy(new long[count], Platform.LONG_ARRAY_OFFSET, 8L * row, 8L * count);
  }

  @Override
  public float[] getFloats(int row, int count) {
    float[] values = copy(new float[count], Platform.FLOAT_ARRAY_OFFSET, 4L * row, 4L * count);
    // A search copies a vector at once, and finds a NULL in it as a NaN.
    if (hasNull()) {
      IntStream.range(0, count).filter(i -> isNullAt(row + i)).forEach(i -> values[i] = Float.NaN);
    }
    return values;
  }

  @Override
  public double[] getDoubles(int row, int count) {
    return copy(new double[count], Platform.DOUBLE_ARRAY_OFFSET, 8L * row, 8L * count);
  }

  private <T> T copy(T array, long arrayOffset, long from, long bytes) {
    Platform.copyMemory(null, data + from, array, arrayOffset, bytes);
    return array;
  }
}
