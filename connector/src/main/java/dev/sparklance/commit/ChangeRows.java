package dev.sparklance.commit;

import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.operation.Delete;
import org.lance.operation.Update;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes rows and adds others, for a statement that read the table. It is never committed as an
 * Append, even if it only inserts, so that concurrent writers can tell.
 */
public final class ChangeRows extends Change {
  private final Snapshot base;
  private final Isolation isolation;
  private final Deletions deletions;
  private final CommitNote note;
  private final Map<Integer, DeletionFileFor> deletionFiles = new ConcurrentHashMap<>();

  /** The outcome of deleting our rows from {@code source}: nothing, if none of its rows is left. */
  private record DeletionFileFor(DataFragment source, Optional<FragmentMetadata> result) {}

  /** Fragments among {@code written} that carry row ids hold updated rows, which may keep them. */
  public ChangeRows(
      Snapshot base,
      ReadSet reads,
      Deletions deletions,
      List<DataFragment> written,
      CommitNote note) {
    super(base.table(), written);
    this.base = base;
    this.isolation = new Isolation(base, reads);
    this.deletions = deletions;
    this.note = note;
  }

  /**
   * Replaces all rows. Unlike Lance's Overwrite, this keeps field ids, indexes and racing appends.
   */
  public static ChangeRows overwrite(Snapshot base, List<DataFragment> written, String operation) {
    CommitNote note =
        new CommitNote(operation, DataFragment.liveRows(written), 0, base.countRows());
    return new ChangeRows(base, ReadSet.EVERYTHING, Deletions.ofAll(base), written, note);
  }

  @Override
  boolean isEmpty() {
    return written().isEmpty() && deletions.byFragment().isEmpty();
  }

  @Override
  Proposal on(Snapshot latest) {
    isolation.check(latest);
    Map<Integer, DataFragment> current = latest.fragmentsById();
    if (!current.keySet().containsAll(deletions.byFragment().keySet())) {
      throw conflict(
          "a concurrent compaction, after version %d, of rows that it changes"
              .formatted(base.version()));
    }
    // One call for each fragment: of two results for the same one, lance-core keeps only the last.
    DriverPool.forEach(
        deletions.byFragment().keySet(),
        id -> writeDeletionFile(latest, Objects.requireNonNull(current.get(id))));
    List<Long> removed = new ArrayList<>();
    List<FragmentMetadata> thinned = new ArrayList<>();
    deletionFiles.forEach(
        (id, file) -> file.result().ifPresentOrElse(thinned::add, () -> removed.add((long) id)));
    if (written().isEmpty()) {
      return new Proposal(
          Delete.builder()
              .deletedFragmentIds(removed)
              .updatedFragments(thinned)
              .predicate(note.operation())
              .build(),
          note);
    }
    // An index would go on answering for a kept id with the row's old values.
    List<DataFragment> added =
        latest.indexes().isEmpty()
            ? written()
            : written().stream().map(DataFragment::withoutRowIds).toList();
    return new Proposal(
        Update.builder()
            .removedFragmentIds(removed)
            .updatedFragments(thinned)
            .newFragments(DataFragment.metadata(added))
            .build(),
        note);
  }

  private void writeDeletionFile(Snapshot latest, DataFragment fragment) {
    DeletionFileFor earlier = deletionFiles.get(fragment.id());
    if (earlier != null
        && earlier.source().hasSameDeletions(fragment)
        && earlier.source().files().equals(fragment.files())) {
      return;
    }
    RoaringBitmap offsets = Objects.requireNonNull(deletions.byFragment().get(fragment.id()));
    Optional<FragmentMetadata> result =
        offsets.getLongCardinality() >= fragment.liveRows()
            ? Optional.empty()
            : latest.call(
                "delete rows from",
                dataset ->
                    Optional.ofNullable(
                        new Fragment(dataset, fragment.metadata())
                            .deleteRows(offsets.stream().boxed().toList())));
    deletionFiles.put(fragment.id(), new DeletionFileFor(fragment, result));
  }
}
