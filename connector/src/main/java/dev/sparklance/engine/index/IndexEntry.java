package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One index of a version.
 *
 * @param segments none if only its definition is left
 */
public record IndexEntry(
    Snapshot snapshot, String name, List<String> column, List<IndexSegment> segments) {

  /** All indexes of a version, in the order in which Lance would choose among them. */
  public static List<IndexEntry> all(Snapshot snapshot) {
    Map<String, List<IndexSegment>> byName =
        snapshot.indexes().stream()
            .filter(segment -> !segment.isInternal())
            .collect(
                Collectors.groupingBy(IndexSegment::name, LinkedHashMap::new, Collectors.toList()));
    List<IndexEntry> entries = new ArrayList<>();
    byName.forEach(
        (name, segments) ->
            snapshot
                .schema()
                .pathOf(segments.get(0).fieldIds().get(0))
                .ifPresent(
                    column -> entries.add(new IndexEntry(snapshot, name, column, segments))));
    for (IndexDefinition kept : IndexDefinition.keptIn(snapshot)) {
      if (!byName.containsKey(kept.name()) && snapshot.schema().find(kept.column()).isPresent()) {
        entries.add(new IndexEntry(snapshot, kept.name(), kept.column(), List.of()));
      }
    }
    return entries;
  }

  public static Optional<IndexEntry> named(Snapshot snapshot, String name) {
    return all(snapshot).stream()
        .filter(index -> index.name().equalsIgnoreCase(name))
        .min(Comparator.comparing(index -> !index.name().equals(name)));
  }

  /**
   * Whether the indexes of these fields stay right when a fragment gets new values of them. Others
   * go on answering for the old values.
   */
  public static boolean followRewriteOf(Snapshot snapshot, Collection<Integer> fieldIds) {
    return snapshot.unreadableIndexes().stream()
            .allMatch(index -> Collections.disjoint(index.fieldIds(), fieldIds))
        && snapshot.indexes().stream()
            .filter(index -> !Collections.disjoint(index.fieldIds(), fieldIds))
            .allMatch(
                index ->
                    !snapshot.capabilities().keepsRowIds()
                        && Set.of("btree", "bitmap").contains(index.type()));
  }

  public IndexDefinition definition() {
    return segments.isEmpty()
        ? IndexDefinition.keptIn(snapshot).stream()
            .filter(kept -> kept.name().equals(name))
            .findFirst()
            .orElseThrow()
        : IndexInspector.definition(this);
  }

  public boolean isVector() {
    return segments.isEmpty() ? definition().isVector() : segments.get(0).isVector();
  }

  public boolean isText() {
    return segments.isEmpty() ? definition().isText() : segments.get(0).isText();
  }

  /** The ids of the fragments that it was built on, of which some may be gone. */
  public Set<Integer> fragmentIds() {
    return segments.stream()
        .flatMap(segment -> segment.fragmentIds().stream())
        .collect(Collectors.toSet());
  }

  public List<DataFragment> covered() {
    Set<Integer> ids = fragmentIds();
    return snapshot.fragments().stream().filter(fragment -> ids.contains(fragment.id())).toList();
  }

  public List<DataFragment> uncovered() {
    Set<Integer> ids = fragmentIds();
    return snapshot.fragments().stream().filter(fragment -> !ids.contains(fragment.id())).toList();
  }
}
