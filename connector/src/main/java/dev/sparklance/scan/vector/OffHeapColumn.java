package dev.sparklance.scan.vector;

import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A column that reads Arrow's buffers by address. It owns nothing, and is valid until the next
 * batch. Each subclass overrides the getters of the Spark types that it presents.
 */
public abstract class OffHeapColumn extends ColumnVector {
  private final int nulls;
  private final long validity;

  /** A column that is null wherever {@code vector} is. */
  protected OffHeapColumn(DataType type, ValueVector vector) {
    super(type);
    nulls = vector.getNullCount();
    validity =
        nulls == 0 || vector instanceof NullVector ? 0 : vector.getValidityBuffer().memoryAddress();
  }

  /** A column without nulls, unless it overrides the methods about them. */
  protected OffHeapColumn(DataType type) {
    super(type);
    nulls = 0;
    validity = 0;
  }

  static boolean bit(long address, int index) {
    return (Platform.getByte(null, address + (index >> 3)) & (1 << (index & 7))) != 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls != 0 && (validity == 0 || !bit(validity, row));
  }

  @Override
  public int numNulls() {
    return nulls;
  }

  @Override
  public final boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public void close() {}

  @Override
  public boolean getBoolean(int row) {
    throw wrongType();
  }

  @Override
  public byte getByte(int row) {
    throw wrongType();
  }

  @Override
  public short getShort(int row) {
    throw wrongType();
  }

  @Override
  public int getInt(int row) {
    throw wrongType();
  }

  @Override
  public long getLong(int row) {
    throw wrongType();
  }

  @Override
  public float getFloat(int row) {
    throw wrongType();
  }

  @Override
  public double getDouble(int row) {
    throw wrongType();
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    throw wrongType();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    throw wrongType();
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    throw wrongType();
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    throw wrongType();
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    throw wrongType();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw wrongType();
  }

  private UnsupportedOperationException wrongType() {
    return new UnsupportedOperationException("This column is of type " + dataType().sql());
  }
}
