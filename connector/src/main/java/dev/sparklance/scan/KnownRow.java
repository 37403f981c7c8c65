package dev.sparklance.scan;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;

/** An answer that was found while the query was planned. */
public record KnownRow(StructType readSchema, InternalRow row, String description)
    implements LocalScan {
  @Override
  public InternalRow[] rows() {
    return new InternalRow[] {row};
  }
}
