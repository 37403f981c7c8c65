package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.types.StructType;

/** Turns what some versions changed into tasks. */
final class ChangePlanner {
  /** What a version changed, or a part of that. The first version has nothing before it. */
  record Step(Optional<Snapshot> before, Snapshot after, VersionDiff diff) {}

  private final VersionView.Maker compared;
  private final VersionView.Maker shown;
  private final Optional<VersionView.Maker> key;
  private final boolean onlyInserts;
  private final CostModel costs;

  /**
   * @param columns those in which a row can change, whichever are {@code wanted}
   * @param key those by which updates are paired, or none
   * @param renamedIn see {@link VersionView.Maker}
   */
  ChangePlanner(
      StructType columns,
      StructType wanted,
      StructType key,
      boolean onlyInserts,
      Options options,
      Optional<TableSchema> renamedIn) {
    compared = new VersionView.Maker(columns, options, renamedIn);
    shown = new VersionView.Maker(wanted, options, renamedIn);
    this.key =
        key.isEmpty()
            ? Optional.empty()
            : Optional.of(new VersionView.Maker(key, options, renamedIn));
    this.onlyInserts = onlyInserts;
    costs = CostModel.of(options);
  }

  Step step(Optional<Snapshot> before, Snapshot after) {
    return new Step(before, after, VersionDiff.of(before, after, compared));
  }

  InputPartition[] plan(List<Step> steps) {
    UpdatePairs updates = key.map(keys -> pair(steps, keys)).orElse(UpdatePairs.NONE);
    return tasks(steps, shown, updates).toArray(InputPartition[]::new);
  }

  private UpdatePairs pair(List<Step> steps, VersionView.Maker keys) {
    List<Step> updating = steps.stream().filter(step -> step.diff().mayUpdate()).toList();
    long rows =
        updating.stream()
            .map(Step::diff)
            .mapToLong(diff -> DataFragment.liveRows(diff.added()) + diff.olderRows())
            .sum();
    return UpdatePairs.find(tasks(updating, keys, UpdatePairs.NONE), rows);
  }

  private List<ChangeTask> tasks(List<Step> steps, VersionView.Maker columns, UpdatePairs updates) {
    List<ChangePiece> pieces = new ArrayList<>();
    for (Step step : steps) {
      Snapshot after = step.after();
      step.before()
          .ifPresent(
              before -> {
                if (!onlyInserts) {
                  pieces.addAll(
                      whole(
                          columns, before, step.diff().removed(), after, ChangePiece.Type.DELETE));
                }
                step.diff()
                    .altered()
                    .forEach(fragment -> pieces.add(altered(columns, before, after, fragment)));
              });
      pieces.addAll(whole(columns, after, step.diff().added(), after, ChangePiece.Type.INSERT));
    }
    return Packing.pack(pieces, ChangePiece::bytes, costs).stream()
        .map(some -> new ChangeTask(some, updates.of(some), onlyInserts))
        .toList();
  }

  private ChangePiece altered(
      VersionView.Maker columns, Snapshot before, Snapshot after, VersionDiff.Altered fragment) {
    VersionView.Maker values =
        compared.ofRewritten(before.schema(), fragment.before(), after.schema(), fragment.after());
    return new ChangePiece.Altered(
        new ChangePiece.Side(columns.of(before), values.of(before), Split.of(fragment.before())),
        new ChangePiece.Side(columns.of(after), values.of(after), Split.of(fragment.after())),
        values.isEmpty(),
        fragment.after().bytes());
  }

  private static List<ChangePiece> whole(
      VersionView.Maker columns,
      Snapshot holder,
      List<DataFragment> fragments,
      Snapshot version,
      ChangePiece.Type type) {
    if (fragments.isEmpty()) {
      return List.of();
    }
    VersionView view = columns.of(holder);
    return new ScanPlanner(view.spec())
        .planFragments(fragments).stream()
            .<ChangePiece>map(split -> new ChangePiece.Whole(view, split, version, type))
            .toList();
  }
}
