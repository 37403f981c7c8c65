package dev.sparklance.commit.conflict;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.engine.format.StoredIndex;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.FragmentMetadata;
import org.lance.operation.CreateIndex;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Overwrite;
import org.lance.operation.Restore;
import org.lance.operation.Rewrite;
import org.lance.operation.SchemaOperation;
import org.lance.operation.Update;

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
    if (operation instanceof Restore) {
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
  public static void requireMovable(Snapshot snapshot, List<FragmentMetadata> fragments) {
    if (snapshot.capabilities().keepsRowIds()) {
      for (StoredIndex index : snapshot.unreadableIndexes()) {
        if (covered(index, fragments).findAny().isPresent()) {
          throw refusal(snapshot, index, "moves the rows of");
        }
      }
    }
  }

  private boolean outlives(StoredIndex index) {
    if (operation instanceof SchemaOperation altered && !keepsFieldIds(altered, index)) {
      TableSchema after = new TableSchema(altered.schema().getFields(), Map.of());
      if (index.fieldIds().stream()
          .flatMap(id -> IndexEntry.pathOf(latest.schema().fields(), id).stream())
          .allMatch(column -> after.find(column).isPresent())) {
        throw refusal(latest, index, "replaces the column of");
      }
      return false;
    }
    if (operation instanceof Merge merge) {
      requireSameValues(index, merge.fragments());
    } else if (operation instanceof Update update) {
      requireSameValues(index, update.updatedFragments());
    } else if (operation instanceof Rewrite rewrite) {
      rewrite.groups().forEach(group -> requireMovable(latest, group.oldFragments()));
    } else if (operation instanceof CreateIndex change
        && !latest.lists(index)
        && Stream.of(change.getNewIndices(), change.getRemovedIndices())
            .flatMap(List::stream)
            .anyMatch(other -> other.name().equalsIgnoreCase(index.name()))) {
      throw refusal(latest, index, "uses the name of");
    }
    return true;
  }

  private static boolean keepsFieldIds(SchemaOperation altered, StoredIndex index) {
    return !(altered instanceof Overwrite)
        && index.fieldIds().stream()
            .allMatch(id -> IndexEntry.pathOf(altered.schema().getFields(), id).isPresent());
  }

  private void requireSameValues(StoredIndex index, List<FragmentMetadata> changed) {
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

  private static Stream<DataFragment> covered(StoredIndex index, List<FragmentMetadata> fragments) {
    return fragments.stream()
        .filter(fragment -> index.fragmentIds().contains(fragment.getId()))
        .map(LanceFragments::ofWritten);
  }

  private static Refusal refusal(Snapshot snapshot, StoredIndex index, String effect) {
    return Refusal.newerFeature(
        snapshot.table(),
        "this %s the index '%s', which a newer Lance built and Spark cannot read or build again. Drop the index with that client first, or make the change there."
            .formatted(effect, index.name()));
  }
}
