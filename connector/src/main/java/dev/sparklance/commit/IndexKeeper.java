package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.IndexChange;
import dev.sparklance.commit.change.IndexRecordChange;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.lance.FragmentMetadata;
import org.lance.operation.Delete;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Overwrite;
import org.lance.operation.Project;
import org.lance.operation.Rewrite;
import org.lance.operation.SchemaOperation;
import org.lance.operation.Update;

/**
 * Keeps a commit from losing an index or leaving it wrong. Lance silently drops a vector index with
 * its last fragment, any index with its field id, and all of them in an Overwrite. Their
 * definitions are kept as properties, which only an Overwrite can set in the same commit.
 */
public final class IndexKeeper {
  private static final String KEEP = "keep_indexes";

  private IndexKeeper() {}

  /** What must be committed before an operation may follow {@code latest}, one change at a time. */
  static Optional<Change> before(Snapshot latest, Operation operation) {
    boolean harmless =
        !(operation instanceof Update
            || operation instanceof Delete
            || operation instanceof Rewrite
            || operation instanceof Merge
            || operation instanceof Project);
    if (harmless || latest.indexes().isEmpty()) {
      return Optional.empty();
    }
    List<IndexDefinition> lost = unkept(latest, index -> isLost(index, operation));
    if (!lost.isEmpty()) {
      return Optional.of(new IndexRecordChange(latest, lost, List.of(), KEEP));
    }
    return IndexEntry.all(latest).stream()
        .filter(index -> !outdated(index, operation).isEmpty())
        .findFirst()
        .map(
            index ->
                new IndexChange(
                    latest, index.name(), List.of(), outdated(index, operation), "uncover_index"));
  }

  /** Adds the definitions to the properties that an Overwrite sets. */
  static void during(Snapshot latest, Operation operation) {
    if (operation instanceof Overwrite overwrite && !latest.indexes().isEmpty()) {
      Map<String, String> properties = overwrite.configUpsertValues().orElseThrow();
      unkept(latest, index -> schemaOf(overwrite).find(index.column()).isPresent())
          .forEach(index -> properties.put(index.propertyKey(), index.propertyValue()));
    }
  }

  /**
   * Lets kept definitions follow the columns that an operation on {@code before} renamed or
   * dropped.
   */
  static Optional<Change> after(Snapshot before, Operation operation) {
    if (!(operation instanceof SchemaOperation altered)) {
      return Optional.empty();
    }
    List<IndexDefinition> moved = new ArrayList<>();
    List<IndexDefinition> orphaned = new ArrayList<>();
    for (IndexDefinition index : IndexDefinition.keptIn(before)) {
      Optional<List<String>> renamed =
          operation instanceof Overwrite ? Optional.empty() : byId(before, index.column(), altered);
      if (renamed.isPresent() && !renamed.get().equals(index.column())) {
        moved.add(index.on(renamed.get()));
      } else if (schemaOf(altered).find(index.column()).isEmpty()) {
        orphaned.add(index);
      }
    }
    return moved.isEmpty() && orphaned.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new IndexRecordChange(Snapshot.latest(before.table()), moved, orphaned, KEEP));
  }

  private static List<IndexDefinition> unkept(Snapshot snapshot, Predicate<IndexEntry> wanted) {
    return IndexEntry.all(snapshot).stream()
        .filter(index -> !index.segments().isEmpty() && wanted.test(index))
        .map(IndexEntry::definition)
        .filter(
            index -> !index.propertyValue().equals(snapshot.properties().get(index.propertyKey())))
        .toList();
  }

  private static boolean isLost(IndexEntry index, Operation operation) {
    if (operation instanceof SchemaOperation altered
        && byId(index.snapshot(), index.column(), altered).isEmpty()) {
      // An index goes with a dropped column, but outlives a change of its type.
      return schemaOf(altered).find(index.column()).isPresent();
    }
    List<IndexSegment> outdated = outdated(index, operation);
    Set<Integer> left =
        index.covered().stream()
            .map(DataFragment::id)
            .collect(Collectors.toCollection(HashSet::new));
    outdated.forEach(segment -> left.removeAll(segment.fragmentIds()));
    if (operation instanceof Update update) {
      update.removedFragmentIds().forEach(id -> left.remove(id.intValue()));
    } else if (operation instanceof Delete delete) {
      delete.deletedFragmentIds().forEach(id -> left.remove(id.intValue()));
    } else if (operation instanceof Rewrite rewrite) {
      rewrite
          .groups()
          .forEach(group -> group.oldFragments().forEach(old -> left.remove(old.getId())));
    }
    return left.isEmpty() && (index.isVector() || !outdated.isEmpty());
  }

  /**
   * The segments that hold values which are rewritten in place. Lance only uncovers their
   * fragments, and a search would go on finding the old vectors and words. When rows move with
   * their stable ids, it would record the new fragments before they have ids, and a search would
   * find purged rows.
   */
  private static List<IndexSegment> outdated(IndexEntry index, Operation operation) {
    if (operation instanceof Rewrite rewrite && index.snapshot().capabilities().keepsRowIds()) {
      Set<Integer> moved =
          rewrite.groups().stream()
              .flatMap(group -> group.oldFragments().stream())
              .map(FragmentMetadata::getId)
              .collect(Collectors.toSet());
      return index.segments().stream()
          .filter(segment -> !Collections.disjoint(segment.fragmentIds(), moved))
          .toList();
    }
    if (!(operation instanceof Update update)
        || update.fieldsModified() == null
        || !(index.isVector() || index.isText())) {
      return List.of();
    }
    boolean modified =
        index.snapshot().schema().find(index.column()).stream()
            .flatMap(Fields::flatten)
            .anyMatch(
                field ->
                    Arrays.stream(update.fieldsModified())
                        .anyMatch(id -> id >= 0 && id == Fields.id(field)));
    return index.segments().stream()
        .filter(
            segment ->
                modified
                    && update.updatedFragments().stream()
                        .anyMatch(fragment -> segment.fragmentIds().contains(fragment.getId())))
        .toList();
  }

  private static Optional<List<String>> byId(
      Snapshot before, List<String> column, SchemaOperation operation) {
    return before
        .schema()
        .find(column)
        .flatMap(field -> IndexEntry.pathOf(operation.schema().getFields(), Fields.id(field)));
  }

  private static TableSchema schemaOf(SchemaOperation operation) {
    return new TableSchema(operation.schema().getFields(), Map.of());
  }
}
