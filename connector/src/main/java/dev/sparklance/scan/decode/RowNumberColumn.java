package dev.sparklance.scan.decode;

import dev.sparklance.scan.vector.OffHeapColumn;
import java.util.function.IntToLongFunction;
import org.apache.spark.sql.types.DataTypes;

/** The addresses or the ids of some rows of a fragment. */
final class RowNumberColumn extends OffHeapColumn {
  private final IntToLongFunction byOffset;
  private final int[] offsets;

  RowNumberColumn(IntToLongFunction byOffset, int[] offsets) {
    super(DataTypes.LongType);
    this.byOffset = byOffset;
    this.offsets = offsets;
  }

  @Override
  public long getLong(int row) {
    return byOffset.applyAsLong(offsets[row]);
  }
}
