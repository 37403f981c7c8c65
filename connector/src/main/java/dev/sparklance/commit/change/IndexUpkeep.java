package dev.sparklance.commit.change;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import dev.sparklance.table.Operation;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What must be done beside an operation, so that it loses no index and leaves none wrong. Lance
 * silently drops a vector index with its last fragment, any index with its field id, and all of
 * them in an Overwrite. The definition of such an index is kept as a table property, to build it
 * again from.
 */
public final class IndexUpkeep {
  private final Snapshot latest;
  private final Operation operation;

  public IndexUpkeep(Snapshot latest, Operation operation) {
    this.latest = latest;
    this.operation = operation;
  }

  /** The segments that the commit must drop. */
  public Set<UUID> outdatedSegments() {
    return endangered()
        .flatMap(index -> outdated(index).stream())
        .map(IndexSegment::id)
        .collect(Collectors.toSet());
  }

  /** The definitions to keep, to move to a renamed column, or to remove with their column. */
  public Map<String, Optional<String>> definitions() {
    Map<String, Optional<String>> properties = new HashMap<>();
    if (operation instanceof Operation.WithSchema altered) {
      for (IndexDefinition index : IndexDefinition.keptIn(latest)) {
        Optional<List<String>> column =
            sameField(index.column(), altered)
                .or(() -> altered.schema().find(index.column()).map(unused -> index.column()));
        properties.put(index.propertyKey(), column.map(path -> index.on(path).propertyValue()));
      }
    }
    endangered()
        .filter(this::isLost)
        .map(IndexEntry::definition)
        .forEach(
            index ->
                properties.put(
                    index.propertyKey(), Optional.of(afterRename(index).propertyValue())));
    properties
        .entrySet()
        .removeIf(
            entry ->
                entry
                    .getValue()
                    .equals(Optional.ofNullable(latest.properties().get(entry.getKey()))));
    return properties;
  }

  private Stream<IndexEntry> endangered() {
    boolean touchesRows =
        operation instanceof Operation.Update
            || operation instanceof Operation.Delete
            || operation instanceof Operation.Rewrite
            || operation instanceof Operation.WithSchema;
    return touchesRows
        ? IndexEntry.all(latest).stream().filter(index -> !index.segments().isEmpty())
        : Stream.empty();
  }

  private boolean isLost(IndexEntry index) {
    if (operation instanceof Operation.WithSchema altered
        && sameField(index.column(), altered).isEmpty()) {
      // An index goes with a dropped column, but outlives a change of its type.
      return altered.schema().find(index.column()).isPresent();
    }
    List<IndexSegment> outdated = outdated(index);
    Set<Integer> left =
        index.covered().stream()
            .map(DataFragment::id)
            .collect(Collectors.toCollection(HashSet::new));
    outdated.forEach(segment -> left.removeAll(segment.fragmentIds()));
    removedFragments().forEach(left::remove);
    return left.isEmpty() && (index.isVector() || !outdated.isEmpty());
  }

  private List<Integer> removedFragments() {
    if (operation instanceof Operation.Update update) {
      return update.removed();
    } else if (operation instanceof Operation.Delete delete) {
      return delete.removed();
    } else if (operation instanceof Operation.Merge merge) {
      return merge.removed();
    }
    return operation instanceof Operation.Rewrite rewrite ? rewrite.removed() : List.of();
  }

  /**
   * The segments that hold values which are rewritten in place. Lance only uncovers their
   * fragments, and a search would go on finding the old vectors and words. When rows move with
   * their stable ids, Lance would record the new fragments before they have ids, and a search would
   * find purged rows.
   */
  private List<IndexSegment> outdated(IndexEntry index) {
    Set<Integer> touched = new HashSet<>();
    if (operation instanceof Operation.Rewrite rewrite && latest.capabilities().keepsRowIds()) {
      touched.addAll(rewrite.removed());
    } else if (operation instanceof Operation.Update update
        && (index.isVector() || index.isText())
        && latest.schema().find(index.column()).stream()
            .flatMap(Fields::flatten)
            .map(Fields::id)
            .anyMatch(id -> id >= 0 && update.rewrittenFields().contains(id))) {
      update.changed().forEach(fragment -> touched.add(fragment.id()));
    } else if (operation instanceof Operation.Merge merge
        && !merge.removed().isEmpty()
        && index.isVector()
        && Set.copyOf(merge.removed())
            .containsAll(index.covered().stream().map(DataFragment::id).toList())) {
      // lance-core, which does not see these fragments go, would drop the index in some later
      // commit.
      touched.addAll(index.fragmentIds());
    }
    return index.segments().stream()
        .filter(segment -> !Collections.disjoint(segment.fragmentIds(), touched))
        .toList();
  }

  private IndexDefinition afterRename(IndexDefinition index) {
    return operation instanceof Operation.WithSchema altered
        ? index.on(sameField(index.column(), altered).orElse(index.column()))
        : index;
  }

  /** The path that a column has after the operation, if it keeps its id. */
  private Optional<List<String>> sameField(List<String> column, Operation.WithSchema altered) {
    return altered instanceof Operation.Overwrite
        ? Optional.empty()
        : latest.schema().find(column).flatMap(field -> altered.schema().pathOf(Fields.id(field)));
  }
}
