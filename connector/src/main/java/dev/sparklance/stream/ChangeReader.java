package dev.sparklance.stream;

import java.util.Locale;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.unsafe.types.UTF8String;

/** Returns rows with the version and the type of their change beside them. */
final class ChangeReader implements PartitionReader<InternalRow> {
  private final AddressedRows rows;
  private final JoinedRow joined = new JoinedRow();
  private final InternalRow change;

  ChangeReader(AddressedRows rows, long version, ChangePiece.Type type) {
    this.rows = rows;
    this.change =
        new GenericInternalRow(
            new Object[] {version, UTF8String.fromString(type.name().toLowerCase(Locale.ROOT))});
  }

  @Override
  public boolean next() {
    return rows.next();
  }

  @Override
  public InternalRow get() {
    return joined.apply(rows.bytes(), change);
  }

  @Override
  public void close() {
    rows.close();
  }
}
