package dev.sparklance.catalog.procedure;

import dev.sparklance.commit.AfterCommit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.index.IndexRefresh;
import dev.sparklance.maintenance.Compaction;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.TableState;
import dev.sparklance.storage.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** {@code CALL compact}. */
final class CompactProcedure extends TableProcedure {
  private static final List<Setting<?>> SIZING =
      List.of(
          Settings.MAX_ROWS_PER_FILE,
          Settings.MAX_BYTES_PER_FILE,
          Settings.COMPACT_DELETED_PERCENT);

  CompactProcedure() {
    super(
        "compact",
        "Merges small fragments, purges deleted rows and dropped columns, and brings rows into the"
            + " table's partitions and clustering.",
        SIZING.stream().map(setting -> setting.key() + " STRING").collect(Collectors.joining(", "))
            + ", where STRING",
        "version BIGINT, fragments_removed BIGINT, fragments_added BIGINT, rows_moved BIGINT,"
            + " rows_purged BIGINT, incomplete_indexes ARRAY<STRING>");
  }

  @Override
  List<Row> run(Arguments arguments) {
    Map<String, String> sizing = new HashMap<>();
    SIZING.forEach(
        setting ->
            arguments
                .optional(setting.key(), String.class)
                .ifPresent(value -> sizing.put(setting.key(), value)));
    TableState table = arguments.table().writableState(sizing);
    Compaction.Outcome outcome = Compaction.run(table, arguments.optional("where", String.class));
    TableRef compacted = table.snapshot().table();
    List<String> incomplete =
        outcome.fragmentsRemoved() == 0
            ? IndexRefresh.incomplete(table.snapshot())
            : AfterCommit.call(
                compacted.name(),
                "refresh its indexes, which refresh_indexes can do later",
                () -> {
                  IndexRefresh.run(table.at(Snapshot.latest(compacted)), Optional.empty(), false);
                  return IndexRefresh.incomplete(Snapshot.latest(compacted));
                });

    return List.of(
        RowFactory.create(
            outcome.version(),
            outcome.fragmentsRemoved(),
            outcome.fragmentsAdded(),
            outcome.rowsMoved(),
            outcome.rowsPurged(),
            incomplete));
  }
}
