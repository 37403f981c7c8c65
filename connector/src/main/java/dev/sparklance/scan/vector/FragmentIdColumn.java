package dev.sparklance.scan.vector;

import dev.sparklance.table.DataFragment;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;

/** The fragment that each row address points into. */
public final class FragmentIdColumn extends OffHeapColumn {
  private final ColumnVector addresses;

  public FragmentIdColumn(ColumnVector addresses) {
    super(DataTypes.IntegerType);
    this.addresses = addresses;
  }

  @Override
  public int getInt(int row) {
    return DataFragment.idOf(addresses.getLong(row));
  }
}
