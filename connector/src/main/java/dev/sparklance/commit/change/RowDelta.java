package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.DriverPool;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.commit.conflict.Isolation;
import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import dev.sparklance.table.RowLineage;
import dev.sparklance.table.TableMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes rows, adds others and rewrites columns, for a statement that read the table. It is never
 * committed as an Append, even if it only inserts, so that concurrent writers can tell.
 */
public final class RowDelta extends Change {

  private final Isolation isolation;
  private final Deletions deletions;
  private final List<DataFragment> added;
  private final ColumnPatches patches;
  private final CommitNote note;
  private final Map<Integer, DeletionFileFor> deletionFiles = new ConcurrentHashMap<>();

  /** The outcome of deleting our rows from {@code source}: nothing, if none of its rows is left. */
  private record DeletionFileFor(DataFragment source, Optional<DataFragment> result) {}

  public RowDelta(
      Snapshot base,
      ReadSet reads,
      Deletions deletions,
      List<DataFragment> added,
      CommitNote note) {
    this(base, reads, deletions, added, ColumnPatches.none(), note);
  }

  /** Fragments among {@code added} that carry row ids hold updated rows, which may keep them. */
  public RowDelta(
      Snapshot base,
      ReadSet reads,
      Deletions deletions,
      List<DataFragment> added,
      ColumnPatches patches,
      CommitNote note) {
    super(base);
    this.added = added;
    this.patches = patches;

    this.isolation = new Isolation(base.table(), reads);
    this.deletions = deletions;
    this.note = note;
  }

  /**
   * Replaces all rows. Unlike Lance's Overwrite, this keeps field ids, indexes and racing appends.
   */
  public static RowDelta overwrite(Snapshot base, List<DataFragment> written, String operation) {
    CommitNote note =
        new CommitNote(operation, DataFragment.liveRows(written), 0, base.countRows());
    return new RowDelta(base, ReadSet.EVERYTHING, Deletions.ofAll(base), written, note);
  }

  @Override
  public List<DataFragment> written() {
    return Stream.concat(added.stream(), patches.files().stream()).toList();
  }

  @Override
  public List<String> otherFiles() {
    return deletionFiles.values().stream()
        .flatMap(file -> file.result().stream())
        .flatMap(fragment -> fragment.ownDeletionFile().stream())
        .toList();
  }

  @Override
  public List<DataFragment> removed() {
    TableMetadata read = base().orElseThrow().metadata();
    return deletions.byFragment().entrySet().stream()
        .filter(
            rows -> rows.getValue().getLongCardinality() >= read.fragment(rows.getKey()).liveRows())
        .map(rows -> read.fragment(rows.getKey()))
        .toList();
  }

  @Override
  public boolean isEmpty() {
    return written().isEmpty() && deletions.byFragment().isEmpty();
  }

  @Override
  public void check(ConcurrentCommit commit) {
    isolation.check(commit);
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (!latest.fragmentsById().keySet().containsAll(changedFragments())) {
      throw conflict(
          "a concurrent compaction, after version %d, of rows that it changes"
              .formatted(base().orElseThrow().version()));
    }
    patches.checkIndexes(latest);
  }

  @Override
  public boolean prepare(Snapshot latest) {
    // One call for each fragment: of two results for the same one, lance-core keeps only the last.
    DriverPool.forEach(
        deletions.byFragment().keySet(),
        id -> writeDeletionFile(latest, latest.metadata().fragment(id)));
    return patches.catchUp(latest);
  }

  @Override
  public Proposal describe(Snapshot latest) {
    List<Integer> removed = new ArrayList<>();
    List<DataFragment> changed = new ArrayList<>();
    for (int id : changedFragments()) {
      DeletionFileFor file = deletionFiles.get(id);
      (file == null ? Optional.of(latest.metadata().fragment(id)) : file.result())
          .ifPresentOrElse(
              left -> changed.add(patches.applyTo(left, latest.version() + 1)),
              () -> removed.add(id));
    }
    if (written().isEmpty()) {
      return new Proposal(new Operation.Delete(removed, changed, note.operation()), note);
    }
    // An index would go on answering for a kept id with the row's old values.
    List<DataFragment> fresh =
        latest.manifest().indexes().isEmpty()
            ? added
            : added.stream().map(fragment -> fragment.withLineage(RowLineage.NONE)).toList();
    return new Proposal(new Operation.Update(removed, changed, fresh, patches.fieldIds()), note);
  }

  private Set<Integer> changedFragments() {
    Set<Integer> ids = new TreeSet<>(deletions.byFragment().keySet());
    ids.addAll(patches.fragmentIds());
    return ids;
  }

  private void writeDeletionFile(Snapshot latest, DataFragment fragment) {
    DeletionFileFor earlier = deletionFiles.get(fragment.id());
    if (earlier != null
        && earlier.source().hasSameDeletions(fragment)
        && earlier.source().files().equals(fragment.files())) {
      return;
    }
    RoaringBitmap offsets = Objects.requireNonNull(deletions.byFragment().get(fragment.id()));
    Optional<DataFragment> result =
        offsets.getLongCardinality() >= fragment.liveRows()
            ? Optional.empty()
            : LanceFragments.deleteRows(latest, fragment, offsets);
    deletionFiles.put(fragment.id(), new DeletionFileFor(fragment, result));
  }
}
