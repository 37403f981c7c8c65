package dev.sparklance.commit.change;

import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.format.RowVersions;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The columns that a statement rewrote in place, kept in step with the versions that it follows.
 */
public final class ColumnPatches {
  private final List<Field> columns;
  private final ColumnPatch.Rebase rebase;
  private final Map<Integer, ColumnPatch> byFragment;

  /** Two patches of one fragment are an error, as each would undo the other. */
  public ColumnPatches(List<Field> columns, List<ColumnPatch> patches, ColumnPatch.Rebase rebase) {
    this.columns = columns;
    this.rebase = rebase;
    this.byFragment =
        patches.stream().collect(Collectors.toMap(patch -> patch.source().id(), patch -> patch));
  }

  public static ColumnPatches none() {
    return new ColumnPatches(List.of(), List.of(), (latest, stale) -> stale);
  }

  public long rows() {
    return byFragment.values().stream()
        .mapToLong(patch -> patch.offsets().getLongCardinality())
        .sum();
  }

  Set<Integer> fragmentIds() {
    return byFragment.keySet();
  }

  List<DataFragment> files() {
    return byFragment.values().stream().map(ColumnPatch::file).toList();
  }

  /** The fields that get new values in place. */
  List<Integer> fieldIds() {
    return byFragment.isEmpty()
        ? List.of()
        : columns.stream().flatMap(Fields::flatten).map(Fields::id).filter(id -> id >= 0).toList();
  }

  void checkIndexes(Snapshot latest) {
    if (!byFragment.isEmpty() && !IndexEntry.followRewriteOf(latest, fieldIds())) {
      throw new ConflictException(
          latest.table(), "a concurrent build of an index on a column that it changes");
    }
  }

  /** Takes in what others have since written to the same columns. Returns whether there was any. */
  boolean catchUp(Snapshot latest) {
    List<ColumnPatch> stale =
        byFragment.values().stream()
            .filter(patch -> isStale(patch, latest.metadata().fragment(patch.source().id())))
            .toList();
    if (!stale.isEmpty()) {
      rebase.onto(latest, stale).forEach(patch -> byFragment.put(patch.source().id(), patch));
      TableDirectory.discard(latest.table(), stale.stream().map(ColumnPatch::file).toList());
    }
    return !stale.isEmpty();
  }

  DataFragment applyTo(DataFragment fragment, long version) {
    ColumnPatch patch = byFragment.get(fragment.id());
    return patch == null
        ? fragment
        : RowVersions.markUpdated(fragment.withColumnsOf(patch.file()), version);
  }

  private boolean isStale(ColumnPatch patch, DataFragment current) {
    return !columns.stream().allMatch(column -> patch.source().hasSameValues(column, current));
  }
}
