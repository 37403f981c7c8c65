package dev.sparklance.commit.conflict;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.StoredIndex;
import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Guards the indexes of a newer Lance, which Spark can neither update nor build again. lance-core 7
 * leaves an index with a newer format out of every commit.
 */
public final class UnreadableIndexes {
  private final Snapshot latest;
  private final Operation operation;

  public UnreadableIndexes(Snapshot latest, Operation operation) {
    this.latest = latest;
    this.operation = operation;
  }

  /**
   * The segments to put back into the new manifest. Refuses an operation that would make one wrong,
   * or lose it while its column stays.
   */
  public List<StoredIndex> toKeep() {
    if (operation instanceof Operation.Restore) {
      // lance-core copies all index records of the version that it restores.
      return List.of();
    }
    List<StoredIndex> kept = new ArrayList<>();
    for (StoredIndex index : latest.unreadableIndexes()) {
      if (outlives(index) && !latest.lists(index)) {
        kept.add(index);
      }
    }
    return kept;
  }

  /**
   * A moved row keeps its stable id, so the index and a scan of its new place would both find it.
   */
  public static void requireMovable(Snapshot snapshot, List<DataFragment> fragments) {
    if (snapshot.capabilities().keepsRowIds()) {
      for (StoredIndex index : snapshot.unreadableIndexes()) {
        if (covered(index, fragments).findAny().isPresent()) {
          throw refusal(snapshot, index, "moves the rows of");
        }
      }
    }
  }

  private boolean outlives(StoredIndex index) {
    if (operation instanceof Operation.WithSchema altered && !keepsFieldIds(altered, index)) {

      if (index.fieldIds().stream()
          .flatMap(id -> latest.schema().pathOf(id).stream())
          .allMatch(column -> altered.schema().find(column).isPresent())) {
        throw refusal(latest, index, "replaces the column of");
      }
      return false;
    }
    if (operation instanceof Operation.Merge merge) {
      requireSameValues(index, merge.fragments());
    } else if (operation instanceof Operation.Update update) {
      requireSameValues(index, update.changed());
    } else if (operation instanceof Operation.Rewrite rewrite) {
      rewrite.groups().forEach(group -> requireMovable(latest, group.before()));
    } else if (operation instanceof Operation.CreateIndex change
        && !latest.lists(index)
        && Stream.of(change.added(), change.removed())
            .flatMap(List::stream)
            .anyMatch(other -> other.name().equalsIgnoreCase(index.name()))) {
      throw refusal(latest, index, "uses the name of");
    }
    return true;
  }

  private static boolean keepsFieldIds(Operation.WithSchema altered, StoredIndex index) {
    return !(altered instanceof Operation.Overwrite)
        && index.fieldIds().stream().allMatch(id -> altered.schema().pathOf(id).isPresent());
  }

  private void requireSameValues(StoredIndex index, List<DataFragment> changed) {
    Map<Integer, DataFragment> before = latest.fragmentsById();
    List<Field> columns =
        latest
            .schema()
            .flatten()
            .filter(each -> index.fieldIds().contains(Fields.id(each)))
            .toList();
    for (DataFragment after : covered(index, changed).toList()) {
      DataFragment old = before.getOrDefault(after.id(), after);
      if (!columns.stream().allMatch(column -> old.hasSameValues(column, after))) {
        throw refusal(latest, index, "rewrites the column of");
      }
    }
  }

  private static Stream<DataFragment> covered(StoredIndex index, List<DataFragment> fragments) {
    return fragments.stream().filter(fragment -> index.fragmentIds().contains(fragment.id()));
  }

  private static Refusal refusal(Snapshot snapshot, StoredIndex index, String effect) {
    return Refusal.newerFeature(
        snapshot.table(),
        "this %s the index '%s', which a newer Lance built and Spark cannot read or build again. Drop the index with that client first, or make the change there."
            .formatted(effect, index.name()));
  }
}
