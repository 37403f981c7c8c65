package dev.sparklance.catalog.procedure;

import dev.sparklance.index.IndexRefresh;
import dev.sparklance.scan.TableState;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** {@code CALL refresh_indexes}. */
final class RefreshIndexesProcedure extends TableProcedure {
  RefreshIndexesProcedure() {
    super(
        "refresh_indexes",
        "Adds to a table's indexes the rows that they do not cover.",
        "index STRING, rebuild BOOLEAN",
        "index STRING, action STRING, rows_indexed BIGINT, version BIGINT, reason STRING");
  }

  @Override
  List<Row> run(Arguments arguments) {
    TableState table = arguments.writableTable();
    List<Row> rows =
        IndexRefresh.run(
                table,
                arguments.optional("index", String.class),
                arguments.optional("rebuild", Boolean.class).orElse(false))
            .stream()
            .map(
                done ->
                    RowFactory.create(
                        done.index(),
                        done.action(),
                        done.rowsIndexed(),
                        done.version(),
                        done.reason().orElse(null)))
            .toList();
    return rows.isEmpty()
        ? List.of(
            RowFactory.create(
                null, "unchanged", 0L, table.snapshot().version(), "The table has no index."))
        : rows;
  }
}
