package dev.sparklance.maintenance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.engine.statistics.StatisticsCollector;
import dev.sparklance.engine.statistics.StatisticsTable;
import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.schema.BoundedColumns;
import dev.sparklance.schema.Fields;
import dev.sparklance.spark.Cluster;
import dev.sparklance.statistics.StatisticsStore;
import dev.sparklance.statistics.TableStatistics;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Records the statistics that data files lack, such as those of other clients. It makes no version.
 */
public final class StatisticsBackfill {

  private static final int MOST_BATCH_ROWS = 8192;
  private static final int TASKS_PER_CORE = 4;

  private record Gap(DataFragment fragment, String file, List<List<String>> columns)
      implements Serializable {}

  private StatisticsBackfill() {}

  /** {@code more} are columns to cover beside those that the table's writers do. */
  public static void run(TableState table, List<List<String>> more) {
    Snapshot snapshot = table.snapshot();
    if (!snapshot.capabilities().canMaintain()) {
      throw Refusal.unsupported(
          snapshot.table(),
          "a table in the legacy format cannot have statistics. Overwrite it with"
              + " data_storage_version=2.2.");
    }
    FileSpec files = FileSpec.matching(snapshot, table.options());
    List<List<String>> columns =
        Stream.concat(
                files.columnsWithStatistics().stream(),
                more.stream().flatMap(column -> leavesOf(snapshot, column)))
            .filter(path -> path.stream().allMatch(ColumnNames::isAddressable))
            .distinct()
            .toList();
    StatisticsStore.forget(snapshot.table().location());
    TableStatistics known = TableStatistics.of(snapshot);
    List<Gap> gaps =
        snapshot.fragments().stream()
            .flatMap(fragment -> gapsIn(snapshot, known, fragment, columns))
            .toList();
    int tasks = TASKS_PER_CORE * SparkSession.active().sparkContext().defaultParallelism();
    List<StatisticsTable.Entry[]> found =
        Cluster.map(
            ListUtils.partition(gaps, 1 + gaps.size() / tasks).stream()
                .map(some -> some.toArray(Gap[]::new))
                .toList(),
            some ->
                Arrays.stream(some)
                    .map(gap -> fill(snapshot, files, gap))
                    .toArray(StatisticsTable.Entry[]::new));
    StatisticsStore.add(snapshot.table(), found.stream().flatMap(Arrays::stream).toList());
    StatisticsStore.forget(snapshot.table().location());
  }

  private static Stream<List<String>> leavesOf(Snapshot snapshot, List<String> column) {
    List<List<String>> leaves =
        BoundedColumns.of(snapshot.schema())
            .filter(
                path ->
                    path.size() >= column.size()
                        && IntStream.range(0, column.size())
                            .allMatch(
                                i ->
                                    (Boolean)
                                        SQLConf.get().resolver().apply(path.get(i), column.get(i))))
            .toList();
    if (leaves.isEmpty()) {
      throw Refusal.columnNotFound(
          snapshot.table(),
          "it has no column '%s' with values that can be ordered. Leave it out."
              .formatted(String.join(".", column)));
    }
    return leaves.stream();
  }

  private static Stream<Gap> gapsIn(
      Snapshot snapshot, TableStatistics known, DataFragment fragment, List<List<String>> columns) {
    Map<String, List<List<String>>> byFile = new HashMap<>();
    for (List<String> path : columns) {
      int id = Fields.id(snapshot.schema().find(path).orElseThrow());
      if (known.ofFile(fragment, id).flatMap(file -> file.column(id)).isEmpty()) {
        fragment
            .fileOf(id)
            .ifPresent(file -> byFile.computeIfAbsent(file, unused -> new ArrayList<>()).add(path));
      }
    }
    return byFile.entrySet().stream()
        .map(file -> new Gap(fragment, file.getKey(), file.getValue()));
  }

  /** Deleted rows count, as an older version may have them. */
  private static StatisticsTable.Entry fill(Snapshot snapshot, FileSpec files, Gap gap) {
    DataFragment fragment = gap.fragment();
    StatisticsCollector statistics = files.newCollector(gap.columns());
    int batchRows =
        Math.min(
            MOST_BATCH_ROWS,
            BatchSizer.rowsOfWidth(
                files.options(), fragment.bytes() / Math.max(1, fragment.storedRows())));
    try (Batches batches =
        Batches.scan(
            snapshot,
            ScanRequest.of(gap.columns(), Optional.of(List.of(fragment.id())), batchRows)
                .includingDeleted(fragment.deletions() != null))) {
      while (batches.next()) {
        statistics.add(
            gap.columns().stream()
                .map(
                    path ->
                        FieldData.of(
                            snapshot.schema().find(path).orElseThrow(),
                            batches.vector(path),
                            batches.dictionaries()))
                .toList(),
            batches.rows());
      }
    }
    return new StatisticsTable.Entry(gap.file(), statistics.finish(fragment.storedRows()));
  }
}
