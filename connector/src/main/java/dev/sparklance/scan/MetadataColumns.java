package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.ColumnNames;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The columns that every table has, and that {@code SELECT *} leaves out. */
public final class MetadataColumns {
  public static final String FRAGMENT_ID = "_fragid";

  public static final String BLOB_SIZE = "__blob_size";
  public static final String BLOB_URI = "__blob_uri";

  private record Hidden(String name, DataType dataType, boolean isNullable, String comment)
      implements MetadataColumn {}

  private MetadataColumns() {}

  public static MetadataColumn[] of(TableSchema schema) {
    List<MetadataColumn> columns = new ArrayList<>();
    columns.add(
        new Hidden(
            ColumnNames.ROW_ID,
            DataTypes.LongType,
            false,
            "The row's id: its address, unless row ids are stable"));
    columns.add(
        new Hidden(
            ColumnNames.ROW_ADDRESS,
            DataTypes.LongType,
            false,
            "The row's fragment, times 2^32, plus its offset there"));
    columns.add(new Hidden(FRAGMENT_ID, DataTypes.IntegerType, false, "The row's fragment"));
    for (Field field : schema.fields()) {
      if (Fields.isBlob(field)) {
        columns.add(
            new Hidden(
                field.getName() + BLOB_SIZE, DataTypes.LongType, true, "The blob's size in bytes"));
        columns.add(
            new Hidden(
                field.getName() + BLOB_URI,
                DataTypes.StringType,
                true,
                "The object that the blob refers to"));
      }
    }
    return columns.stream()
        .filter(column -> Fields.named(schema.fields(), column.name()).isEmpty())
        .toArray(MetadataColumn[]::new);
  }

  /** Refuses the hidden columns that only a search can fill. */
  public static void refuseSearchResults(Snapshot snapshot, StructType columns) {
    for (String name : columns.fieldNames()) {
      if (SearchSettings.RESULTS.contains(name)
          && snapshot.schema().find(List.of(name)).isEmpty()) {
        throw Refusal.columnNotFound(
            snapshot.table(),
            "this read has no '%s'. A vector search adds _distance, a text search _score, and a hybrid search _relevance_score."
                .formatted(name));
      }
    }
  }
}
