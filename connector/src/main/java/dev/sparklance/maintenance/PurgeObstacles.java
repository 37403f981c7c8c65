package dev.sparklance.maintenance;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.index.IndexRefresh;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What would keep deleted values on storage after a {@link Purge}. */
final class PurgeObstacles {
  private PurgeObstacles() {}

  /** {@code kept} are the fragments that hold no deleted value, and so stay as they are. */
  static void requireNone(Snapshot latest, List<DataFragment> kept) {
    TableRef table = latest.table();
    Optional<TableRef> source = latest.manifest().parent(table);
    if (source.isPresent()) {
      throw Refusal.inUse(
          table,
          "it is a branch or a clone of %s, whose files hold its rows too. Drop it, and delete and purge the rows there."
              .formatted(source.get()));
    }
    List<String> obstacles = new ArrayList<>(refs(latest, kept));
    latest
        .unreadableIndexes()
        .forEach(index -> obstacles.add("the index '%s' of a newer Lance".formatted(index.name())));
    if (!obstacles.isEmpty()) {
      throw Refusal.inUse(
          table,
          "deleted values would stay in %s. Nothing was changed. Drop those first."
              .formatted(String.join(", and in ", new LinkedHashSet<>(obstacles))));
    }
    IndexRefresh.requireRebuildable(latest);
  }

  /** A branch has files of its own, which may be those of rows that it has published. */
  static List<String> refs(Snapshot latest, List<DataFragment> kept) {
    Refs refs = new Refs(latest);
    Set<String> files = Purge.filesOf(kept);
    return Stream.concat(
            refs.tags().stream()
                .filter(
                    tag ->
                        !tag.branch().equals(Refs.MAIN)
                            || Snapshot.find(latest.table(), tag.version())
                                .filter(tagged -> !holdsOnly(files, tagged))
                                .isPresent())
                .map(
                    tag ->
                        (Clones.isTagOfOne(tag.name())
                                ? "the clone with the tag '%s'"
                                : "the tag '%s'")
                            .formatted(tag.name())),
            refs.branches().stream().map(branch -> "the branch '%s'".formatted(branch.name())))
        .toList();
  }

  /** Nothing shows which values an index has had. Another client's delete records its condition. */
  private static boolean holdsOnly(Set<String> files, Snapshot tagged) {
    return tagged.manifest().indexes().isEmpty()
        && tagged.fragments().stream()
            .allMatch(
                fragment -> fragment.deletions() == null && files.containsAll(fragment.files()))
        && History.origin(tagged)
            .filter(
                made ->
                    made.operation().equals("Delete")
                        && !made.properties().containsKey(CommitNote.OPERATION))
            .isEmpty();
  }
}
