package dev.sparklance.metadata;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A small read-only table whose rows the driver works out anew for each query. */
public final class RowsTable implements SupportsRead {
  private final String name;
  private final StructType schema;
  private final Supplier<List<Row>> rows;

  private record Rows(StructType readSchema, InternalRow[] rows) implements LocalScan {}

  RowsTable(String name, StructType schema, Supplier<List<Row>> rows) {
    this.name = name;
    this.schema = schema;
    this.rows = rows;
  }

  /** A scan that returns these rows. */
  public static Scan scan(StructType schema, List<Row> rows) {
    var convert = CatalystTypeConverters.createToCatalystConverter(schema);
    return new Rows(
        schema,
        rows.stream().map(row -> (InternalRow) convert.apply(row)).toArray(InternalRow[]::new));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> scan(schema, rows.get());
  }
}
