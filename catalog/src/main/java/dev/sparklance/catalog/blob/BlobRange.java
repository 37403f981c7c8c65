package dev.sparklance.catalog.blob;

import dev.sparklance.blob.BlobReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** {@code blob_range(table, column, _rowid, offset, length)}, on one version of the table. */
record BlobRange(BlobReader reader) implements ScalarFunction<byte[]> {
  static final String NAME = "blob_range";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {DataTypes.LongType, DataTypes.LongType, DataTypes.LongType};
  }

  @Override
  public DataType resultType() {
    return DataTypes.BinaryType;
  }

  @Override
  public byte @Nullable [] produceResult(InternalRow input) {
    return input.anyNull()
        ? null
        : reader.range(input.getLong(0), input.getLong(1), input.getLong(2));
  }
}
