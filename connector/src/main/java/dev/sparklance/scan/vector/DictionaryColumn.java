package dev.sparklance.scan.vector;

import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A dictionary, as its values. */
final class DictionaryColumn extends OffHeapColumn {
  private final BaseIntVector keys;
  private final ColumnVector values;

  DictionaryColumn(BaseIntVector keys, ColumnVector values) {
    super(values.dataType(), keys);
    this.keys = keys;
    this.values = values;
  }

  @Override
  public boolean isNullAt(int row) {
    return super.isNullAt(row) || values.isNullAt(key(row));
  }

  @Override
  public int numNulls() {
    return values.hasNull()
        ? (int) IntStream.range(0, keys.getValueCount()).filter(this::isNullAt).count()
        : super.numNulls();
  }

  @Override
  public boolean getBoolean(int row) {
    return !isNullAt(row) && values.getBoolean(key(row));
  }

  @Override
  public byte getByte(int row) {
    return isNullAt(row) ? 0 : values.getByte(key(row));
  }

  @Override
  public short getShort(int row) {
    return isNullAt(row) ? 0 : values.getShort(key(row));
  }

  @Override
  public int getInt(int row) {
    return isNullAt(row) ? 0 : values.getInt(key(row));
  }

  @Override
  public long getLong(int row) {
    return isNullAt(row) ? 0 : values.getLong(key(row));
  }

  @Override
  public float getFloat(int row) {
    return isNullAt(row) ? 0 : values.getFloat(key(row));
  }

  @Override
  public double getDouble(int row) {
    return isNullAt(row) ? 0 : values.getDouble(key(row));
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    return isNullAt(row) ? null : values.getDecimal(key(row), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : values.getUTF8String(key(row));
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row) ? null : values.getBinary(key(row));
  }

  private int key(int row) {
    return (int) keys.getValueAsLong(row);
  }
}
