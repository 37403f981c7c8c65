package dev.sparklance.metadata;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.maintenance.CompactionPlanner;
import dev.sparklance.option.Options;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** One row for each fragment. */
final class FragmentRows {
  static final String COLUMNS =
      "fragment_id INT, live_rows BIGINT, deleted_rows BIGINT, data_files INT, bytes BIGINT,"
          + " holds_old_columns BOOLEAN, compaction_due BOOLEAN";

  private FragmentRows() {}

  static List<Row> of(Snapshot snapshot) {
    CompactionPlanner planner =
        new CompactionPlanner(snapshot, Options.of(Map.of()).withTable(snapshot.properties()));
    Set<Integer> due =
        planner
            .plan(snapshot.fragments(), mixed -> Set.of())
            .fragments()
            .map(DataFragment::id)
            .collect(Collectors.toSet());
    return snapshot.fragments().stream()
        .map(
            fragment ->
                RowFactory.create(
                    fragment.id(),
                    fragment.liveRows(),
                    fragment.storedRows() - fragment.liveRows(),
                    fragment.files().size(),
                    fragment.bytes(),
                    planner.holdsOldColumns(fragment),
                    due.contains(fragment.id())))
        .toList();
  }
}
