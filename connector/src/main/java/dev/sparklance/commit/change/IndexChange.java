package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.IndexSegment;
import dev.sparklance.table.Operation;
import dev.sparklance.table.TableMetadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;

/** Adds segments to an index and removes others. */
public final class IndexChange extends Change {
  private final TableMetadata builtOn;
  private final Set<UUID> segmentsBefore;
  private final String name;
  private final Operation.CreateIndex segments;
  private final Map<String, Optional<String>> definitions;
  private final String statement;

  /**
   * @param segments those that it adds were built on {@code base}
   * @param definitions the table properties that keep or forget the index's definition
   */
  public IndexChange(
      Snapshot base,
      String name,
      Operation.CreateIndex segments,
      Map<String, Optional<String>> definitions,
      String statement) {
    super(base);
    this.name = name;
    this.segments = segments;
    this.definitions = definitions;
    this.statement = statement;
    builtOn = base.metadata();
    segmentsBefore = segmentIds(base);
  }

  @Override
  public List<String> otherFiles() {
    return segments.added().stream().map(segment -> "_indices/" + segment.id()).toList();
  }

  @Override
  public void check(ConcurrentCommit commit) {
    if (!segments.added().isEmpty() && movesRows(commit)) {
      throw conflict(commit.describe() + " of rows that it had indexed");
    }
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (!segmentIds(latest).equals(segmentsBefore)) {
      throw conflict("a concurrent change of the index '%s'".formatted(name));
    }
    if (!segments.added().stream().allMatch(segment -> hasSameValues(segment, latest.metadata()))) {
      throw conflict("a concurrent change of the column that it had indexed");
    }
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return new Proposal(segments, CommitNote.of(statement), definitions);
  }

  /** An update may keep a stable row id, for which the index would answer with the old values. */
  private boolean movesRows(ConcurrentCommit commit) {
    return switch (commit.kind()) {
      case OVERWRITE, COMPACTION -> true;
      case CHANGE -> builtOn.capabilities().keepsRowIds() && !commit.statement().equals("delete");
      case APPEND, BOOKKEEPING -> false;
    };
  }

  private boolean hasSameValues(IndexSegment segment, TableMetadata latest) {
    int id = segment.fieldIds().get(0);
    Field column =
        builtOn
            .schema()
            .flatten()
            .filter(field -> Fields.id(field) == id)
            .findFirst()
            .orElseThrow();
    return latest.schema().pathOf(id).isPresent()
        && segment.fragmentIds().stream()
            .filter(latest.fragmentsById()::containsKey)
            .allMatch(
                fragment ->
                    builtOn.fragment(fragment).hasSameValues(column, latest.fragment(fragment)));
  }

  private Set<UUID> segmentIds(Snapshot snapshot) {
    return snapshot.indexes().stream()
        .filter(segment -> segment.name().equalsIgnoreCase(name))
        .map(IndexSegment::id)
        .collect(Collectors.toSet());
  }
}
