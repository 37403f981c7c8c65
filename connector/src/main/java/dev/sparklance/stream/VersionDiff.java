package dev.sparklance.stream;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one version did to the rows, as far as the fragments show it.
 *
 * @param operation what made the version
 * @param altered fragments that both versions have, with other deletions or other values
 */
record VersionDiff(
    String operation, List<DataFragment> added, List<DataFragment> removed, List<Altered> altered) {
  record Altered(DataFragment before, DataFragment after) {}

  /** {@code columns} are those whose values count. The first version has nothing before it. */
  static VersionDiff of(Optional<Snapshot> before, Snapshot after, VersionView.Maker columns) {
    Optional<History.Origin> origin = History.origin(after);
    String operation = origin.map(CommitNote::operation).orElse("change");
    if (before.isEmpty()) {
      return new VersionDiff(operation, after.fragments(), List.of(), List.of());
    }
    if (operation.equals("compact")
        || origin.filter(made -> made.operation().equals("Rewrite")).isPresent()) {
      return new VersionDiff(operation, List.of(), List.of(), List.of());
    }
    TableSchema was = before.get().schema();
    TableSchema is = after.schema();
    boolean sameSchema = was.storesLike(is);
    Map<Integer, DataFragment> unmatched = new LinkedHashMap<>(before.get().fragmentsById());
    List<DataFragment> added = new ArrayList<>();
    List<Altered> altered = new ArrayList<>();
    for (DataFragment fragment : after.fragments()) {
      DataFragment old = unmatched.get(fragment.id());
      // Ids start again after a REPLACE.
      if (old == null || Collections.disjoint(old.files(), fragment.files())) {
        added.add(fragment);
        continue;
      }
      unmatched.remove(fragment.id());
      boolean rewritten =
          !(sameSchema && old.files().equals(fragment.files()))
              && !columns.ofRewritten(was, old, is, fragment).isEmpty();
      if (rewritten || !old.hasSameDeletions(fragment)) {
        altered.add(new Altered(old, fragment));
      }
    }
    return new VersionDiff(operation, added, List.copyOf(unmatched.values()), altered);
  }

  /** About the rows that it changed in fragments which were there before. */
  long olderRows() {
    return DataFragment.liveRows(removed)
        + altered.stream()
            .mapToLong(
                fragment ->
                    fragment.before().files().equals(fragment.after().files())
                        ? Math.abs(fragment.before().liveRows() - fragment.after().liveRows())
                        : fragment.after().liveRows())
            .sum();
  }

  /** Whether it may both delete and insert rows. */
  boolean mayUpdate() {
    return !altered.isEmpty() || !(added.isEmpty() || removed.isEmpty());
  }

  boolean onlyAdds() {
    return removed.isEmpty() && altered.isEmpty();
  }
}
