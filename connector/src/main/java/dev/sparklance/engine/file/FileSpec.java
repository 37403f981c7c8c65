package dev.sparklance.engine.file;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.statistics.StatisticsCollector;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.layout.Layout;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Compression;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.storage.TableRef;
import java.io.Serializable;
import java.util.List;

/**
 * How the data files of one write are made.
 *
 * @param schema the fields to write, with the ids that the table has or will have for them
 */
public record FileSpec(
    TableRef table,
    TableSchema schema,
    FileFormat format,
    Layout layout,
    CheckConstraints constraints,
    Options options)
    implements Serializable {
  /** Files that fit an existing version. */
  public static FileSpec matching(Snapshot snapshot, Options options) {
    return new FileSpec(
        snapshot.table(),
        Compression.apply(snapshot.schema(), options),
        snapshot.format(),
        snapshot.layout(),
        CheckConstraints.of(snapshot.properties()),
        options);
  }

  /** Files of other fields, for the same table. */
  public FileSpec of(TableSchema fields) {
    return new FileSpec(
        table, Compression.apply(fields, options), format, layout, constraints, options);
  }

  public StatisticsCollector newCollector(List<List<String>> columns) {
    return new StatisticsCollector(schema, columns, layout);
  }

  public List<List<String>> columnsWithStatistics() {
    return format == FileFormat.LEGACY
        ? List.of()
        : StatisticsCollector.columnsOf(schema, options, layout);
  }

  /** Whether a version can take these files. */
  public boolean fit(Snapshot snapshot) {
    return snapshot.format() == format && snapshot.schema().storesLike(schema);
  }
}
