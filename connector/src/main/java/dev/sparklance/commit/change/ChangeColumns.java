package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.SchemaOperations;
import dev.sparklance.commit.conflict.Isolation;
import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.engine.format.RowVersions;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.lance.operation.Update;

/**
 * Changes a table's schema, its columns' values, or both. Work on a fragment holds as long as the
 * fragment keeps its files, so after a race only the fragments that are new to us are worked on.
 */
public final class ChangeColumns extends Change {
  private record Done(DataFragment source, List<DataFragment> files) {}

  private final Snapshot base;
  private final TableSchema before;
  private final TableSchema after;
  private final String operation;
  private final List<ColumnWork> work;
  private final Map<Integer, Done> done = new HashMap<>();
  private Optional<Isolation> isolation = Optional.empty();

  public ChangeColumns(Snapshot base, TableSchema after, String operation, List<ColumnWork> work) {
    super(base.table(), new ArrayList<>());
    this.base = base;
    this.before = base.schema();
    this.after = after;
    this.operation = operation;
    this.work = work;
  }

  /**
   * For values that were worked out from the base version, and so cannot follow a change of rows.
   */
  public ChangeColumns failingOnAnyRowChange() {
    isolation = Optional.of(new Isolation(base, ReadSet.EVERYTHING));
    return this;
  }

  /** Does the work, which may take hours, and only then starts the commit and its clock. */
  public Optional<CommitResult> run(Options options) {
    try {
      catchUp(base);
    } catch (RuntimeException e) {
      TableDirectory.discard(table(), written());
      throw e;
    }
    return Committer.commit(this, options);
  }

  @Override
  public boolean isEmpty() {
    return written().isEmpty() && after.arrow().equals(before.arrow());
  }

  @Override
  public Proposal on(Snapshot latest) {
    requireCompatible(latest);
    catchUp(latest);
    List<DataFragment> changed = new ArrayList<>();
    List<DataFragment> all = new ArrayList<>();
    for (DataFragment fragment : latest.fragments()) {
      List<DataFragment> files = Objects.requireNonNull(done.get(fragment.id())).files();
      all.add(files.stream().reduce(fragment, DataFragment::withColumnsOf));
      if (!files.isEmpty()) {
        changed.add(all.get(all.size() - 1));
      }
    }
    CommitNote note = new CommitNote(operation, 0, DataFragment.liveRows(changed), 0);
    if (!after.arrow().equals(before.arrow())) {
      // Not Project, which leaves a fragment unreadable if it loses its last stored column.
      return new Proposal(SchemaOperations.merge(after, LanceFragments.toLance(all)), note);
    }
    return new Proposal(
        Update.builder()
            .updatedFragments(
                LanceFragments.toLance(
                    changed.stream()
                        .map(fragment -> RowVersions.markUpdated(fragment, latest.version() + 1))
                        .toList()))
            .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
            // Without these, indexes would go on answering with the old values.
            .fieldsModified(writtenFieldIds().asLongStream().toArray())
            .build(),
        note);
  }

  private void requireCompatible(Snapshot latest) {
    if (latest.isSameVersion(base)) {
      return;
    }
    if (Snapshot.find(table(), base.version())
            .filter(found -> !found.isSameVersion(base))
            .isPresent()
        || latest.version() < base.version()) {
      throw conflict("a concurrent DROP and re-creation of the table");
    }
    Set<Integer> newIds =
        after.flatten().map(Fields::id).collect(Collectors.toCollection(HashSet::new));
    before.flatten().map(Fields::id).forEach(newIds::remove);
    if (!latest.schema().arrow().equals(before.arrow())
        || latest.fragments().stream()
            .flatMapToInt(DataFragment::fieldIds)
            .anyMatch(id -> id >= 0 && newIds.contains(id))) {
      throw conflict("a concurrent change of the table's schema");
    }
    if (isolation.isPresent()) {
      isolation.get().check(latest);
      if (!latest.fragmentsById().keySet().containsAll(done.keySet())) {
        throw conflict("a concurrent compaction of rows that it changes");
      }
      Set<Integer> rewritten = writtenFieldIds().boxed().collect(Collectors.toSet());
      if (latest.indexes().stream()
          .anyMatch(
              index ->
                  !Collections.disjoint(index.fieldIds(), rewritten)
                      && !base.indexes().contains(index))) {
        throw conflict("a concurrent build of an index on a column that it changes");
      }
    }
  }

  private void catchUp(Snapshot snapshot) {
    List<DataFragment> pending =
        snapshot.fragments().stream().filter(fragment -> !isDone(fragment)).toList();
    if (pending.isEmpty()) {
      return;
    }
    pending.forEach(fragment -> done.put(fragment.id(), new Done(fragment, new ArrayList<>())));
    for (ColumnWork each : work) {
      each.perform(snapshot, pending)
          .forEach(
              (id, file) -> {
                written().add(file);
                Objects.requireNonNull(done.get(id)).files().add(file);
              });
    }
  }

  /** A restore can bring back rows that we passed over as deleted. */
  private boolean isDone(DataFragment fragment) {
    Done earlier = done.get(fragment.id());
    return earlier != null
        && earlier.source().files().equals(fragment.files())
        && fragment.liveRows() <= earlier.source().liveRows();
  }

  private IntStream writtenFieldIds() {
    return written().stream().flatMapToInt(DataFragment::fieldIds).distinct();
  }
}
