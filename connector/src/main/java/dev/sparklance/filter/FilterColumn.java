package dev.sparklance.filter;

import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.BoundedColumns;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.ColumnNames;
import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * A field that a filter tests.
 *
 * @param fieldId negative for what Lance knows of each row without storing it
 * @param path its name when the filter was made
 * @param type that of its values in Spark
 * @param truncatesNanos whether Spark sees a timestamp without the digits below a microsecond
 */
public record FilterColumn(int fieldId, List<String> path, DataType type, boolean truncatesNanos)
    implements Serializable {
  public static final FilterColumn ROW_ADDRESS = system(-1, ColumnNames.ROW_ADDRESS);

  public static final FilterColumn CREATED_AT_VERSION = system(-3, "_row_created_at_version");
  public static final FilterColumn UPDATED_AT_VERSION = system(-4, "_row_last_updated_at_version");

  /** A column of which files can have bounds, whether or not Lance can filter by it. */
  public static Optional<FilterColumn> bounded(
      TableSchema schema, List<String> path, Options options) {
    return schema
        .find(path)
        .filter(unused -> BoundedColumns.includes(schema, path))
        .map(
            field ->
                new FilterColumn(
                    Fields.id(field),
                    path,
                    CharVarcharUtils.replaceCharVarcharWithString(
                        SparkTypes.of(options).type(field)),
                    options.get(Settings.NANOS).equals("truncate")));
  }

  private static FilterColumn system(int id, String sql) {
    return new FilterColumn(id, List.of(sql), DataTypes.LongType, false);
  }

  public boolean isStored() {
    return fieldId >= 0;
  }

  /** Whether this is the column at a path, or a field within it. */
  public boolean isWithin(List<String> column) {
    return Collections.indexOfSubList(path, column) == 0;
  }

  /** Spark's order of its values, in which NaN is highest and the two zeros are equal. */
  public Comparator<Object> order() {
    return TypeUtils.getInterpretedOrdering(type);
  }
}
