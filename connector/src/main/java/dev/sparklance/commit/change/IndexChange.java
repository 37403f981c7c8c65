package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.conflict.ConcurrentCommits;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.LanceIndexes;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.lance.operation.CreateIndex;

/** Adds segments to an index and removes others. */
public final class IndexChange extends Change {
  private final Snapshot base;
  private final String name;
  private final List<IndexSegment> added;
  private final List<IndexSegment> removed;
  private final String operation;

  /** {@code added} were built on {@code base}. */
  public IndexChange(
      Snapshot base,
      String name,
      List<IndexSegment> added,
      List<IndexSegment> removed,
      String operation) {
    super(base.table(), List.of());
    this.base = base;
    this.name = name;
    this.added = added;
    this.removed = removed;
    this.operation = operation;
  }

  @Override
  public List<String> otherFiles() {
    return added.stream().map(segment -> "_indices/" + segment.id()).toList();
  }

  @Override
  public boolean isEmpty() {
    return added.isEmpty() && removed.isEmpty();
  }

  @Override
  public Proposal on(Snapshot latest) {
    List<ConcurrentCommits.Step> steps = ConcurrentCommits.steps(base, latest);
    if (!segmentIds(latest).equals(segmentIds(base))) {
      throw conflict("a concurrent change of the index '%s'".formatted(name));
    }
    if (!added.isEmpty()) {
      steps.stream()
          .filter(this::movesRows)
          .findFirst()
          .ifPresent(
              step -> {
                throw conflict(step + " of rows that it had indexed");
              });
      added.forEach(segment -> requireSameValues(segment, latest));
    }
    return new Proposal(
        CreateIndex.builder()
            .withNewIndices(added.stream().map(LanceIndexes::toLance).toList())
            .withRemovedIndices(removed.stream().map(LanceIndexes::toLance).toList())
            .build(),
        CommitNote.of(operation));
  }

  /** An update may keep a stable row id, for which the index would answer with the old values. */
  private boolean movesRows(ConcurrentCommits.Step step) {
    return switch (step.kind()) {
      case OVERWRITE, COMPACTION -> true;
      case CHANGE -> base.capabilities().keepsRowIds() && !step.operation().equals("delete");
      case APPEND, BOOKKEEPING -> false;
    };
  }

  private void requireSameValues(IndexSegment segment, Snapshot latest) {
    int field = segment.fieldIds().get(0);
    Map<Integer, DataFragment> now = latest.fragmentsById();
    boolean rewritten =
        base.fragments().stream()
            .filter(
                fragment ->
                    segment.fragmentIds().contains(fragment.id()) && now.containsKey(fragment.id()))
            .anyMatch(
                fragment ->
                    base.schema()
                        .flatten()
                        .filter(each -> Fields.id(each) == field)
                        .anyMatch(
                            column ->
                                !fragment.hasSameValues(
                                    column, latest.metadata().fragment(fragment.id()))));
    if (rewritten || IndexEntry.pathOf(latest.schema().fields(), field).isEmpty()) {
      throw conflict("a concurrent change of the column that it had indexed");
    }
  }

  private Set<UUID> segmentIds(Snapshot snapshot) {
    return snapshot.indexes().stream()
        .filter(segment -> segment.name().equalsIgnoreCase(name))
        .map(IndexSegment::id)
        .collect(Collectors.toSet());
  }
}
