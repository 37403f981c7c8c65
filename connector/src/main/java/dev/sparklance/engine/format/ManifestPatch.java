package dev.sparklance.engine.format;

import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Corrections to a manifest that lance-core has written, made before it is published.
 *
 * @param keptIndexes segments that lance-core may have left out
 * @param indexBases the base path that really holds each of these segments
 */
public record ManifestPatch(
    List<StoredIndex> keptIndexes, Map<UUID, Integer> indexBases, OptionalLong nextRowId) {
  public static final ManifestPatch NONE =
      new ManifestPatch(List.of(), Map.of(), OptionalLong.empty());

  public boolean isEmpty() {
    return keptIndexes.isEmpty() && indexBases.isEmpty() && nextRowId.isEmpty();
  }

  /** The corrected content of a manifest file. */
  public byte[] applyTo(TableRef table, Location staged) throws IOException {
    ManifestFile file = ManifestFile.at(table, staged);
    UnknownFieldSet manifest = file.manifest();
    List<StoredIndex> indexes = new ArrayList<>(file.indexes(manifest));
    Set<UUID> present = indexes.stream().map(StoredIndex::id).collect(Collectors.toSet());
    keptIndexes.stream().filter(index -> !present.contains(index.id())).forEach(indexes::add);
    indexes.replaceAll(this::relocated);
    return file.with(
        nextRowId.isEmpty()
            ? manifest
            : Protobuf.with(manifest, Manifest.NEXT_ROW_ID, nextRowId.getAsLong()),
        indexes);
  }

  private StoredIndex relocated(StoredIndex index) {
    Integer base = indexBases.get(index.id());
    return base == null ? index : index.withBase(base);
  }
}
