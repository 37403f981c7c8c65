package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.format.StoredIndex;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.storage.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The indexes that a branch or a clone has from its source. lance-core 7 records them all as lying
 * in that source, even those that the source had inherited itself, and then cannot find their
 * files.
 */
public final class InheritedIndexes {

  private InheritedIndexes() {}

  /** The right base id of each segment that is recorded with a wrong one. */
  public static Map<UUID, Integer> misplaced(TableRef table, Manifest manifest) {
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
                    .map(stored -> stored.manifest().indexes())
                    .flatMap(List::stream)
                    .forEach(index -> indexes.put(index.id(), index)));
    return indexes;
  }
}
