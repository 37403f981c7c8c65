package dev.sparklance.read;

import dev.sparklance.engine.ScanRequest;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The columns that every table has, and that {@code SELECT *} leaves out. */
public final class MetadataColumns {
  public static final String FRAGMENT_ID = "_fragid";

  private record Hidden(String name, DataType dataType, boolean isNullable, String comment)
      implements MetadataColumn {}

  private MetadataColumns() {}

  public static MetadataColumn[] of(TableSchema schema) {
    List<MetadataColumn> columns = new ArrayList<>();
    columns.add(
        new Hidden(
            ScanRequest.ROW_ID,
            DataTypes.LongType,
            false,
            "The row's id: its address, unless row ids are stable"));
    columns.add(
        new Hidden(
            ScanRequest.ROW_ADDRESS,
            DataTypes.LongType,
            false,
            "The row's fragment, times 2^32, plus its offset there"));
    columns.add(new Hidden(FRAGMENT_ID, DataTypes.IntegerType, false, "The row's fragment"));
    return columns.stream()
        .filter(column -> Fields.named(schema.fields(), column.name()).isEmpty())
        .toArray(MetadataColumn[]::new);
  }
}
