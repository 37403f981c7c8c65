package dev.sparklance.catalog.procedure;

import dev.sparklance.engine.ref.History;
import dev.sparklance.maintenance.Cleanup;
import dev.sparklance.scan.TableState;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** {@code CALL cleanup}. */
final class CleanupProcedure extends TableProcedure {
  CleanupProcedure() {
    super(
        "cleanup",
        "Removes old versions and the files of failed writes.",
        "older_than TIMESTAMP_LTZ, retain_last INT, dry_run BOOLEAN",
        "versions_removed BIGINT, data_files_removed BIGINT, bytes_removed BIGINT, dry_run"
            + " BOOLEAN");
  }

  @Override
  List<Row> run(Arguments arguments) {
    TableState table = arguments.writableTable();
    Cleanup cleanup =
        new Cleanup(
            table.snapshot(),
            arguments.instant("older_than"),
            arguments.optional("retain_last", Integer.class));
    boolean dryRun = arguments.optional("dry_run", Boolean.class).orElse(false);
    History.Removed removed = dryRun ? cleanup.dryRun() : cleanup.run(table.options());
    return List.of(
        RowFactory.create(removed.versions(), removed.dataFiles(), removed.bytes(), dryRun));
  }
}
