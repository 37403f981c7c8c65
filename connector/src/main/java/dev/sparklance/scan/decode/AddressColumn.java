package dev.sparklance.scan.decode;

import dev.sparklance.scan.vector.OffHeapColumn;
import dev.sparklance.table.DataFragment;
import org.apache.spark.sql.types.DataTypes;

/** The addresses of some rows of a fragment. */
final class AddressColumn extends OffHeapColumn {
  private final int fragmentId;
  private final int[] offsets;

  AddressColumn(int fragmentId, int[] offsets) {
    super(DataTypes.LongType);
    this.fragmentId = fragmentId;
    this.offsets = offsets;
  }

  @Override
  public long getLong(int row) {
    return DataFragment.address(fragmentId, offsets[row]);
  }
}
