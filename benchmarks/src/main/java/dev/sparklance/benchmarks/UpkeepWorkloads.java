package dev.sparklance.benchmarks;

import static dev.sparklance.benchmarks.Step.action;
import static dev.sparklance.benchmarks.Target.timesIcebergAndDelta;

import dev.sparklance.benchmarks.floor.LanceAlone;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The rows for which each format has statements of its own. */
final class UpkeepWorkloads {
  private static final int SMALL_FILES = 500;

  private static final Step BACKFILL =
      action(
          (table, round) -> {
            String column = "feature_" + round;
            if (table.format() == Format.LANCE) {
              table.sql(
                  "CALL lance_tables.system.add_columns('${table}', map('%s', 'int(id %% 7)'))"
                      .formatted(column));
            } else {
              table.sql("ALTER TABLE ${table} ADD COLUMN %s INT".formatted(column));
              table.sql("UPDATE ${table} SET %s = int(id %% 7)".formatted(column));
            }
          });

  private static final Step SCATTER =
      action(
          (table, round) ->
              table.sql(
                  "INSERT OVERWRITE ${table} SELECT /*+ REPARTITION(%d) */ * FROM ${source}"
                      .formatted(SMALL_FILES)));

  private static final Step COMPACT =
      action(
          (table, round) ->
              table.sql(
                  switch (table.format()) {
                    case LANCE -> "CALL lance_tables.system.compact('${table}')";
                    case ICEBERG -> "CALL iceberg.system.rewrite_data_files('${table}')";
                    case DELTA -> "OPTIMIZE ${table}";
                    case PARQUET -> throw new IllegalArgumentException("Parquet has no compaction");
                  }));

  static final List<Workload> ALL =
      List.of(
          Workload.rewrite(
              "backfill a small column of the vectors",
              Source.VECTORS,
              timesIcebergAndDelta(15),
              BACKFILL,
              Floors.ofChange(
                  Read.query("SELECT int(id % 7) FROM ${source}"),
                  (lance, round) ->
                      LanceAlone.addColumn(
                          "alone_" + round, "CAST(id % 7 AS INT)", Scratch.copy(lance)))),
          Workload.rewrite(
                  "compact 500 small files",
                  Source.LINEITEM_SAMPLE,
                  timesIcebergAndDelta(2),
                  COMPACT,
                  Floors.ofChange(
                      Read.query("SELECT * FROM ${source}"),
                      (lance, round) -> LanceAlone.compact(smallFiles(lance))))
              .beforeEachRound(SCATTER));

  private UpkeepWorkloads() {}

  private static Path smallFiles(Table lance) throws IOException {
    return Scratch.save(
        lance,
        lance.frame("SELECT * FROM ${source}"),
        Map.of(
            "max_rows_per_file",
            String.valueOf(lance.frame("TABLE ${source}").count() / SMALL_FILES)));
  }
}
