package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.ManifestFile;
import dev.sparklance.engine.format.StoredIndex;
import dev.sparklance.engine.format.StoredManifest;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.storage.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.lance.Dataset;
import org.lance.ReadOptions;

/**
 * The indexes that a branch or a clone has from its source. lance-core 7 records them all as lying
 * in that source, even those that the source had inherited itself, and then cannot find their
 * files.
 */
public final class InheritedIndexes {
  /** The table property that marks a clone. */
  public static final String CLONE_SOURCE = "clone.source";

  private InheritedIndexes() {}

  /** The right base id of each segment that is recorded with a wrong one. */
  public static Map<UUID, Integer> misplaced(TableRef table, StoredManifest manifest) {
    Map<UUID, Integer> bases = new HashMap<>();
    Map<Integer, Map<UUID, StoredIndex>> sources = new HashMap<>();
    for (StoredIndex index : manifest.indexes()) {
      // A clone keeps its source's base ids and adds the next, so base 0 has inherited nothing.
      int base = index.base().orElse(0);
      while (base > 0) {
        StoredIndex there =
            sources
                .computeIfAbsent(base, id -> indexesOf(manifest.source(table, id)))
                .get(index.id());
        OptionalInt further = there == null ? OptionalInt.empty() : there.base();
        if (further.orElse(base) >= base) {
          break;
        }
        base = further.getAsInt();
        bases.put(index.id(), base);
      }
    }
    return bases;
  }

  /** Opens a version, without its indexes if lance-core would fail to find some of them. */
  public static Dataset openUsable(Snapshot snapshot, Function<ReadOptions.Builder, Dataset> open) {
    Dataset dataset = open.apply(new ReadOptions.Builder());
    try {
      if (!hasMisplaced(snapshot, dataset)) {
        return dataset;
      }
    } catch (RuntimeException e) {
      dataset.close();
      throw e;
    }
    dataset.close();
    byte[] manifest =
        snapshot.attempt(
            "open",
            () -> {
              try (ManifestFile file = ManifestFile.open(snapshot.table(), snapshot.version())) {
                return file.manifest().toBuilder()
                    .clearField(ManifestFile.INDEX_SECTION)
                    .build()
                    .toByteArray();
              }
            });
    return open.apply(new ReadOptions.Builder().setSerializedManifest(Native.direct(manifest)));
  }

  private static boolean hasMisplaced(Snapshot snapshot, Dataset dataset) {
    TableRef table = snapshot.table();
    return (Refs.mayBeBranch(table) || dataset.getConfig().containsKey(CLONE_SOURCE))
        && snapshot.attempt("list the indexes of", dataset::getIndexes).stream()
            .anyMatch(index -> index.baseId().orElse(0) > 0)
        && !misplaced(table, StoredManifest.read(table, snapshot.version())).isEmpty();
  }

  /** The segments of a source's latest version, and of those that its clones and branches keep. */
  private static Map<UUID, StoredIndex> indexesOf(Optional<TableRef> source) {
    Map<UUID, StoredIndex> indexes = new HashMap<>();
    source
        .flatMap(Snapshot::findLatest)
        .ifPresent(
            latest ->
                Stream.concat(
                        new Refs(latest).pinnedVersions().stream(), Stream.of(latest.version()))
                    .flatMap(version -> Snapshot.find(latest.table(), version).stream())
                    .map(stored -> StoredManifest.read(stored.table(), stored.version()).indexes())
                    .flatMap(List::stream)
                    .forEach(index -> indexes.put(index.id(), index)));
    return indexes;
  }
}
