package dev.sparklance.alter;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;

/** DataFrames of one version's rows, for the jobs that compute columns. */
final class SnapshotFrames {
  private SnapshotFrames() {}

  /**
   * The rows of some fragments, in at least one task for each core. {@code _rowaddr} can be
   * selected from it.
   */
  static Dataset<Row> of(Snapshot snapshot, List<DataFragment> fragments, Options options) {
    return of(
        snapshot, fragments, options, SparkSession.active().sparkContext().defaultParallelism());
  }

  /**
   * A model may take long over a row of a few bytes, so the rows are shared out by their number.
   */
  static Dataset<Row> of(
      Snapshot snapshot, List<DataFragment> fragments, Options options, long tasks) {
    // The spare twentieth keeps a rounding from making one more task.
    long rowsPerTask = 1 + DataFragment.liveRows(fragments) * 21 / 20 / tasks;
    DataFrameReader reader =
        SparkSession.active()
            .read()
            .format("lance")
            .option(Settings.MAX_ROWS_PER_TASK.key(), Math.min(Integer.MAX_VALUE, rowsPerTask))
            .option(Settings.VERSION.key(), History.unambiguous(snapshot.version()));
    reader.options(snapshot.table().storage().asOptions());

    options.given(Settings.NANOS).ifPresent(nanos -> reader.option(Settings.NANOS.key(), nanos));
    if (fragments.size() < snapshot.fragments().size()) {
      reader.option(
          Settings.FRAGMENTS.key(),
          fragments.stream()
              .map(fragment -> String.valueOf(fragment.id()))
              .collect(Collectors.joining(",")));
    }
    return reader.load(snapshot.table().location().toString());
  }

  static Column column(String name) {
    return functions.col(QuotingUtils.quoteIdentifier(name));
  }

  /** Each row's address, and then these values. */
  static Dataset<Row> addressed(Dataset<Row> rows, List<Column> values) {
    return addressed(rows, values, "_lance_value_");
  }

  static Dataset<Row> addressed(Dataset<Row> rows, List<Column> values, String namePrefix) {
    List<Column> columns = new ArrayList<>(List.of(rows.metadataColumn(ColumnNames.ROW_ADDRESS)));
    // Under its own name, one new column could be read by the expression of the next.
    values.forEach(value -> columns.add(value.as(namePrefix + columns.size())));
    return rows.select(columns.toArray(Column[]::new));
  }
}
