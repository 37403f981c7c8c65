package dev.sparklance.commit.conflict;

import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import java.util.ArrayList;
import java.util.List;

/**
 * How the fragments of two versions differ. It takes one pass over each.
 *
 * @param removed as the earlier version has them
 * @param added as the later one has them
 * @param withOtherDeletions fragments of both, whose deleted rows differ
 * @param rewritten fragments of both, whose data files differ
 */
public record FragmentDiff(
    List<DataFragment> removed,
    List<DataFragment> added,
    List<Pair> withOtherDeletions,
    List<Pair> rewritten) {
  /** One fragment in both versions. */
  public record Pair(DataFragment before, DataFragment after) {}

  public static FragmentDiff between(TableMetadata before, TableMetadata after) {
    FragmentDiff diff =
        new FragmentDiff(
            before.fragments().stream()
                .filter(fragment -> !after.fragmentsById().containsKey(fragment.id()))
                .toList(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>());
    for (DataFragment fragment : after.fragments()) {
      DataFragment earlier = before.fragmentsById().get(fragment.id());
      if (earlier == null) {
        diff.added.add(fragment);
        continue;
      }
      if (!earlier.hasSameDeletions(fragment)) {
        diff.withOtherDeletions.add(new Pair(earlier, fragment));
      }
      if (!earlier.files().equals(fragment.files())) {
        diff.rewritten.add(new Pair(earlier, fragment));
      }
    }
    return diff;
  }
}
