package dev.sparklance.maintenance;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.MoveRows;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.FilePurpose;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.SqlCondition;
import dev.sparklance.option.Options;
import dev.sparklance.scan.PartitionedRows;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.RowFinder;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.spark.Cluster;
import dev.sparklance.statistics.FragmentPlaces;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import dev.sparklance.write.LayoutWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Merges small fragments, purges waste and brings rows into the table's layout, on the executors.
 * It uses our reader and writer, since lance-core's compaction commits without our compare-and-swap
 * and has the writing faults that ours avoid.
 */
public final class Compaction {
  /** What a compaction did. */
  public record Outcome(
      long version, long fragmentsRemoved, long fragmentsAdded, long rowsMoved, long rowsPurged) {}

  private record Task(ArrayList<DataFragment> fragments) implements Serializable {}

  private record Written(List<DataFragment> fragments) implements Serializable {}

  private Compaction() {}

  /**
   * With {@code where}, it takes only the fragments that may hold a row which meets that condition.
   */
  public static Outcome run(TableState table, Optional<String> where) {
    Snapshot base = table.snapshot();
    requireMaintainable(base);
    return run(
        base,
        where
            .map(sql -> new RowFinder(table, parse(table, sql)).fragments(base))
            .orElseGet(base::fragments),
        table.options());
  }

  static void requireMaintainable(Snapshot base) {
    if (!base.capabilities().canMaintain()) {
      throw Refusal.unsupported(
          base.table(),
          "a table in the legacy format cannot be compacted. Overwrite it with"
              + " data_storage_version=2.2.");
    }
  }

  /** Takes only some fragments. */
  static Outcome run(Snapshot base, List<DataFragment> fragments, Options options) {
    CompactionPlanner planner = new CompactionPlanner(base, options);
    CompactionPlanner.Plan plan =
        planner.plan(
            fragments,
            mixed -> new PartitionedRows(base, base.layout(), options).sizesIn(mixed).keySet());
    MoveRows.requireMovable(base, plan.fragments().toList());
    StructType columns = SparkTypes.VERBATIM.schema(base.schema());
    FileSpec files = FileSpec.matching(base, options);
    FragmentPlaces places = new FragmentPlaces(base, files.layout());
    List<Operation.Rewrite.Group> gains = new ArrayList<>();
    BiConsumer<List<DataFragment>, List<DataFragment>> keep =
        (before, after) ->
            gains.add(
                new Operation.Rewrite.Group(
                    before, after.stream().map(places::asArranged).toList()));
    if (!plan.rearranged().isEmpty()) {
      keep.accept(
          plan.rearranged(),
          Rearrangement.run(
              base, files, plan.rearranged(), planner.rowsPerFile(plan.rearranged())));
    }
    List<Written> written =
        Cluster.map(
            plan.merges().stream().map(group -> new Task(new ArrayList<>(group))).toList(),
            task -> rewrite(base, columns, files, task.fragments()));
    for (int i = 0; i < written.size(); i++) {
      List<DataFragment> after = written.get(i).fragments();
      if (planner.isBetter(plan.merges().get(i), after)) {
        keep.accept(plan.merges().get(i), after);
      } else {
        TableDirectory.discard(base.table(), after);
      }
    }
    MoveRows change = new MoveRows(base, gains);
    long version =
        Committer.commit(change, options).map(CommitResult::version).orElse(base.version());
    List<DataFragment> removed =
        change.moved().stream().flatMap(group -> group.before().stream()).toList();
    long moved = DataFragment.liveRows(removed);
    return new Outcome(
        version,
        removed.size(),
        change.moved().stream().mapToLong(group -> group.after().size()).sum(),
        moved,
        removed.stream().mapToLong(DataFragment::storedRows).sum() - moved);
  }

  private static SqlCondition parse(TableState table, String sql) {
    try {
      return SqlCondition.parse(sql, table.columns());
    } catch (Refusal e) {
      throw Refusal.invalidArgument(
          table.snapshot().table(), "'where' cannot be \"%s\". %s".formatted(sql, e.getMessage()));
    }
  }

  private static Written rewrite(
      Snapshot base, StructType columns, FileSpec files, List<DataFragment> fragments) {
    boolean keepsIds = base.capabilities().keepsRowIds();
    ReadSpec spec =
        ReadSpec.of(
            base,
            keepsIds ? columns.add(ColumnNames.ROW_ID, DataTypes.LongType) : columns,
            files.options());
    try (LayoutWriter writer =
        new LayoutWriter(
            files,
            new LayoutWriter.Rows(spec.columns(), keepsIds, List.of()),
            FilePurpose.MOVED_ROWS)) {
      SplitReader.forEachRow(spec, Split.of(fragments), writer::write);
      return new Written(writer.finish());
    }
  }
}
