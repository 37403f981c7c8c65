package dev.sparklance.scan.vector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Some of another column's rows. Nothing is copied. */
public final class SelectedColumn extends OffHeapColumn {
  private final ColumnVector all;
  private final int[] rows;
  private final int count;
  private final boolean mayBeNull;
  private final List<ColumnVector> children = new ArrayList<>();

  private SelectedColumn(ColumnVector all, int[] rows, int count) {
    super(all.dataType());
    this.all = all;
    this.rows = rows;
    this.count = count;
    this.mayBeNull = all.hasNull();
  }

  /** The rows of a batch that the first {@code count} of {@code rows} name. */
  public static ColumnarBatch select(ColumnarBatch batch, int[] rows, int count) {
    ColumnVector[] columns = new ColumnVector[batch.numCols()];
    Arrays.setAll(columns, i -> new SelectedColumn(batch.column(i), rows, count));
    return new ColumnarBatch(columns, count);
  }

  @Override
  public boolean isNullAt(int row) {
    return mayBeNull && all.isNullAt(rows[row]);
  }

  @Override
  public int numNulls() {
    return mayBeNull ? (int) IntStream.range(0, count).filter(this::isNullAt).count() : 0;
  }

  @Override
  public boolean getBoolean(int row) {
    return all.getBoolean(rows[row]);
  }

  @Override
  public byte getByte(int row) {
    return all.getByte(rows[row]);
  }

  @Override
  public short getShort(int row) {
    return all.getShort(rows[row]);
  }

  @Override
  public int getInt(int row) {
    return all.getInt(rows[row]);
  }

  @Override
  public long getLong(int row) {
    return all.getLong(rows[row]);
  }

  @Override
  public float getFloat(int row) {
    return all.getFloat(rows[row]);
  }

  @Override
  public double getDouble(int row) {
    return all.getDouble(rows[row]);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    return all.getDecimal(rows[row], precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return all.getUTF8String(rows[row]);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return all.getBinary(rows[row]);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return all.getArray(rows[row]);
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return all.getMap(rows[row]);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    while (children.size() <= ordinal) {
      children.add(new SelectedColumn(all.getChild(children.size()), rows, count));
    }
    return children.get(ordinal);
  }
}
