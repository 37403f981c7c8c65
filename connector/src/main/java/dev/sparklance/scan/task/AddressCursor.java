package dev.sparklance.scan.task;

import dev.sparklance.table.ColumnNames;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Steps through rows that start with their address, of which only the current one is valid. */
public final class AddressCursor {
  /** The address once the rows have run out. */
  public static final long END = Long.MAX_VALUE;

  private final Iterator<InternalRow> rows;
  private InternalRow row = InternalRow.empty();
  private long address;

  public AddressCursor(Iterator<InternalRow> rows) {
    this.rows = rows;
    advance();
  }

  /** What to read to get such rows, with these columns after the address. */
  public static StructType addressed(StructType columns) {
    return new StructType().add(ColumnNames.ROW_ADDRESS, DataTypes.LongType).merge(columns, true);
  }

  public void advance() {
    boolean more = rows.hasNext();
    row = more ? rows.next() : InternalRow.empty();
    address = more ? row.getLong(0) : END;
  }

  public long address() {
    return address;
  }

  public InternalRow row() {
    return row;
  }
}
