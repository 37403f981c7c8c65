package dev.sparklance.scan.vector;

import dev.sparklance.schema.Jsonb;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** JSON that Lance returns in its stored form, as text. */
final class JsonColumn extends OffHeapColumn {
  private final BytesColumn stored;

  JsonColumn(FieldVector vector) {
    super(DataTypes.StringType, vector);
    stored = new BytesColumn(DataTypes.BinaryType, vector);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    byte[] jsonb = stored.getBinary(row);
    return jsonb == null ? null : UTF8String.fromString(Jsonb.toText(jsonb));
  }
}
