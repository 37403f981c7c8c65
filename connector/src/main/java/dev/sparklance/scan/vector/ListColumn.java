package dev.sparklance.scan.vector;

import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.jspecify.annotations.Nullable;

/** Lists and vectors, and maps, which are lists of entries. */
final class ListColumn extends OffHeapColumn {
  private final Offsets offsets;
  private final ColumnVector items;

  ListColumn(DataType type, FieldVector vector, ColumnVector items) {
    super(type, vector);
    this.offsets = new Offsets(vector);
    this.items = items;
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarArray(items, Math.toIntExact(offsets.start(row)), offsets.length(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarMap(
            items.getChild(0), items.getChild(1), (int) offsets.start(row), offsets.length(row));
  }
}
