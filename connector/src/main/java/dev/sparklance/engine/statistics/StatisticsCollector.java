package dev.sparklance.engine.statistics;

import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.layout.Layout;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.BoundedColumns;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.FileStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Gathers the statistics of one data file, batch by batch. */
public final class StatisticsCollector {

  private static final int LONGEST_BOUND = 64;

  /** A partition is known by its files' bounds, so those of its columns may be longer. */
  public static final int LONGEST_PARTITION_VALUE = 1024;

  private final Map<Integer, ColumnCollector> columns = new LinkedHashMap<>();

  /** {@code paths} are among the schema's {@link BoundedColumns}. */
  public StatisticsCollector(TableSchema schema, List<List<String>> paths, Layout layout) {
    for (List<String> path : paths) {
      Field field = schema.find(path).orElseThrow();
      columns.put(
          Fields.id(field),
          ColumnCollector.of(
              field, layout.columns().contains(path) ? LONGEST_PARTITION_VALUE : LONGEST_BOUND));
    }
  }

  /** The columns that a table's files get statistics for. */
  public static List<List<String>> columnsOf(TableSchema schema, Options options, Layout layout) {
    return Stream.concat(
            BoundedColumns.of(schema).limit(options.get(Settings.STATISTICS_COLUMNS)),
            layout.columns().stream().filter(path -> BoundedColumns.includes(schema, path)))
        .distinct()
        .toList();
  }

  /** Takes the first {@code rows} rows of a batch's columns. */
  public void add(List<FieldData> batch, int rows) {
    for (FieldData data : batch) {
      ColumnCollector column = columns.get(Fields.id(data.field()));
      if (column != null) {
        column.add(data, rows);
      } else if (data.type() instanceof ArrowType.Struct) {
        add(data.children(), rows);
      }
    }
  }

  /** Leaves out any column of which it has not seen all the file's rows. */
  public FileStatistics finish(long rows) {
    return FileStatistics.of(
        rows,
        columns.values().stream()
            .filter(column -> column.rows == rows)
            .map(ColumnCollector::finish)
            .toList());
  }
}
