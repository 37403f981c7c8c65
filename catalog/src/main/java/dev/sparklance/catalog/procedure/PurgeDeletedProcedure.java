package dev.sparklance.catalog.procedure;

import dev.sparklance.maintenance.Purge;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** {@code CALL purge_deleted}. */
final class PurgeDeletedProcedure extends TableProcedure {
  PurgeDeletedProcedure() {
    super(
        "purge_deleted",
        "Erases deleted rows, replaced values and dropped columns from every file, and removes the"
            + " old versions.",
        "",
        "version BIGINT, fragments_rewritten BIGINT, rows_purged BIGINT, indexes_rebuilt BIGINT,"
            + " versions_removed BIGINT");
  }

  @Override
  List<Row> run(Arguments arguments) {
    Purge.Outcome done = Purge.run(arguments.writableTable());
    return List.of(
        RowFactory.create(
            done.version(),
            done.fragmentsRewritten(),
            done.rowsPurged(),
            done.indexesRebuilt(),
            done.versionsRemoved()));
  }
}
