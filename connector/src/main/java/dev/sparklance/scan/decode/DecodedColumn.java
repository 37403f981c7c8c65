package dev.sparklance.scan.decode;

import dev.sparklance.engine.decode.Values;
import dev.sparklance.scan.vector.OffHeapColumn;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Decoded numbers, strings or vectors. Nothing is copied, and a dictionary's strings are not spelt
 * out.
 */
public final class DecodedColumn extends OffHeapColumn {
  private final Values values;
  private final long[] numbers;
  private final long @Nullable [] nulls;
  private final int rows;
  private final @Nullable Items items;

  DecodedColumn(DataType type, Values values, int rows) {
    super(type);
    this.values = values;
    this.rows = rows;
    numbers = values.numbers();
    nulls = values.nulls();
    items =
        type instanceof ArrayType vector ? new Items(vector.elementType(), values.bytes()) : null;
  }

  public Values values() {
    return values;
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls != null && nulls[row] != 0;
  }

  @Override
  public int numNulls() {
    return nulls == null ? 0 : (int) IntStream.range(0, rows).filter(this::isNullAt).count();
  }

  @Override
  public boolean getBoolean(int row) {
    return numbers[row] != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) numbers[row];
  }

  @Override
  public short getShort(int row) {
    return (short) numbers[row];
  }

  @Override
  public int getInt(int row) {
    return (int) numbers[row];
  }

  @Override
  public long getLong(int row) {
    return numbers[row];
  }

  @Override
  public float getFloat(int row) {
    return Float.intBitsToFloat((int) numbers[row]);
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(numbers[row]);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    return isNullAt(row) ? null : Decimal.createUnsafe(numbers[row], precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : string(values, row);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row)
        ? null
        : Arrays.copyOfRange(
            values.bytes(), values.start(row), values.start(row) + values.length(row));
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return items == null || isNullAt(row)
        ? null
        : new ColumnarArray(
            items, values.start(row) / items.width, values.length(row) / items.width);
  }

  public static UTF8String string(Values values, int index) {
    return UTF8String.fromBytes(values.bytes(), values.start(index), values.length(index));
  }

  /** The numbers of all vectors. An embedding is handed out as one copy. */
  private static final class Items extends OffHeapColumn {
    private final byte[] bytes;
    final int width;

    Items(DataType type, byte[] bytes) {
      super(type);
      this.bytes = bytes;
      width = type.defaultSize();
    }

    @Override
    public float getFloat(int index) {
      return Platform.getFloat(bytes, Platform.BYTE_ARRAY_OFFSET + 4L * index);
    }

    @Override
    public double getDouble(int index) {
      return Platform.getDouble(bytes, Platform.BYTE_ARRAY_OFFSET + 8L * index);
    }

    @Override
    public float[] getFloats(int index, int count) {
      float[] copy = new float[count];
      Platform.copyMemory(
          bytes,
          Platform.BYTE_ARRAY_OFFSET + 4L * index,
          copy,
          Platform.FLOAT_ARRAY_OFFSET,
          4L * count);
      return copy;
    }
  }
}
