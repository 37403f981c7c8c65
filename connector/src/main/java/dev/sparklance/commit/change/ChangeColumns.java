package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.commit.conflict.Isolation;
import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.format.RowVersions;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Changes a table's schema, its columns' values, or both. */
public final class ChangeColumns extends Change {
  private final Snapshot base;
  private final TableSchema before;
  private final TableSchema after;
  private final Map<String, String> propertiesBefore;
  private final String statement;
  private final ColumnProgress progress;
  private Optional<Isolation> isolation = Optional.empty();

  /** Whether the fragments that have come since the last job are all of plain appends. */
  private boolean onlyAppendsAreNew = true;

  public ChangeColumns(Snapshot base, TableSchema after, String statement, List<ColumnWork> work) {
    super(base);
    this.base = base;
    this.before = base.schema();
    this.after = after;
    this.propertiesBefore = base.properties();
    this.statement = statement;
    this.progress = new ColumnProgress(work);
  }

  /**
   * For values that were worked out from the base version, and so cannot follow a change of rows.
   */
  public ChangeColumns failingOnAnyRowChange() {
    isolation = Optional.of(new Isolation(table(), ReadSet.EVERYTHING));
    return this;
  }

  /** Does the work on the base version, which tells whether anything changes, and commits. */
  public Optional<CommitResult> run(Options options) {
    start(List.of());
    return Committer.commit(this, options);
  }

  /** Does the work on the base version, but for the fragments that the same commit removes. */
  void start(List<DataFragment> removed) {
    table().check(() -> StoredLayout.following(base.metadata(), after));
    progress.skip(removed);
    try {
      progress.catchUp(base);
    } catch (RuntimeException e) {
      TableDirectory.discard(table(), written());
      throw e;
    }
  }

  @Override
  public List<DataFragment> written() {
    return progress.written();
  }

  @Override
  public boolean isEmpty() {
    return written().isEmpty() && after.arrow().equals(before.arrow());
  }

  @Override
  public void check(ConcurrentCommit commit) {
    isolation.ifPresent(rows -> rows.check(commit));
    if (progress.cannotCatchUp()) {
      onlyAppendsAreNew &=
          commit.kind() == ConcurrentCommit.Kind.APPEND
              || commit.kind() == ConcurrentCommit.Kind.BOOKKEEPING;
    }
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (latest.isSameVersion(base)) {
      return;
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
    if (!CheckConstraints.of(latest.properties())
        .without(CheckConstraints.of(propertiesBefore))
        .isEmpty()) {
      throw conflict("a new CHECK constraint, which may be on a column that it changes");
    }
    if (isolation.isPresent()
        && !latest.fragmentsById().keySet().containsAll(progress.fragmentIds())) {
      throw conflict("a concurrent compaction of rows that it changes");
    }
    if (isolation.isPresent() && hasNewIndexOnRewrittenField(latest)) {
      throw conflict("a concurrent build of an index on a column that it changes");
    }
  }

  @Override
  public boolean prepare(Snapshot latest) {
    if (progress.cannotCatchUp() && onlyAppendsAreNew && onlyAddsColumns()) {
      // The last appends are ordered after this change. Like later ones, they hold NULL in its
      // columns.
      progress.start(latest);
      return false;
    }
    onlyAppendsAreNew = true;
    return progress.catchUp(latest);
  }

  @Override
  public Proposal describe(Snapshot latest) {
    List<DataFragment> all =
        latest.fragments().stream()
            .map(
                fragment ->
                    progress.filesOf(fragment).stream()
                        .reduce(fragment, DataFragment::withColumnsOf))
            .toList();
    List<DataFragment> changed =
        all.stream().filter(fragment -> !progress.filesOf(fragment).isEmpty()).toList();
    CommitNote note = new CommitNote(statement, 0, DataFragment.liveRows(changed), 0);
    if (!after.arrow().equals(before.arrow())) {
      // Not Lance's Project, which leaves a fragment unreadable if it loses its last stored column.
      return new Proposal(
          new Operation.Merge(after, all),
          note,
          table().naming(() -> StoredLayout.following(latest.metadata(), after)));
    }
    return new Proposal(
        new Operation.Update(
            List.of(),
            changed.stream()
                .map(fragment -> RowVersions.markUpdated(fragment, latest.version() + 1))
                .toList(),
            List.of(),
            writtenFieldIds()),
        note);
  }

  private boolean hasNewIndexOnRewrittenField(Snapshot latest) {
    List<Integer> rewritten = writtenFieldIds();
    return latest.indexes().stream()
        .anyMatch(
            index ->
                !Collections.disjoint(index.fieldIds(), rewritten)
                    && !base.indexes().contains(index));
  }

  /** Whether a fragment that was written for the old schema is right for the new one. */
  private boolean onlyAddsColumns() {
    return after.fields().size() > before.fields().size()
        && after.fields().containsAll(before.fields())
        && after.fields().stream()
            .allMatch(field -> field.isNullable() || before.fields().contains(field));
  }

  private List<Integer> writtenFieldIds() {
    return written().stream().flatMapToInt(DataFragment::fieldIds).distinct().boxed().toList();
  }
}
