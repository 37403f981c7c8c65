package dev.sparklance.engine.format;

import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Changes to a manifest that lance-core has written, made before it is published. They correct
 * lance-core, or do what its transaction cannot do in the same version.
 *
 * @param keptIndexes segments that lance-core may have left out
 * @param droppedIndexes segments that the commit makes wrong
 * @param indexBases the base path that really holds each of these segments
 * @param properties table properties to set; an empty value removes its key
 * @param branch a version of a branch, whose columns, rows and indexes replace those of the
 *     manifest
 */
public record ManifestPatch(
    List<StoredIndex> keptIndexes,
    Set<UUID> droppedIndexes,
    Map<UUID, Integer> indexBases,
    Map<String, Optional<String>> properties,
    OptionalLong nextRowId,
    Set<Integer> removedFragments,
    Optional<BranchManifest> branch) {
  public static final ManifestPatch NONE = setting(Map.of());

  /** The writer feature flag of a table that has properties. */
  private static final long HAS_CONFIG_FLAG = 8;

  public static ManifestPatch setting(Map<String, Optional<String>> properties) {
    return new ManifestPatch(
        List.of(),
        Set.of(),
        Map.of(),
        properties,
        OptionalLong.empty(),
        Set.of(),
        Optional.empty());
  }

  public boolean isEmpty() {
    return equals(NONE);
  }

  /** The new content of a manifest file. */
  public byte[] applyTo(TableRef table, Location staged) throws IOException {
    ManifestFile file = ManifestFile.at(table, staged);
    UnknownFieldSet written = file.manifest();
    UnknownFieldSet manifest =
        withProperties(branch.isPresent() ? branch.get().into(written) : withoutRemoved(written));
    List<StoredIndex> indexes =
        new ArrayList<>(branch.isPresent() ? branch.get().indexes() : file.indexes(written));
    Set<UUID> present = indexes.stream().map(StoredIndex::id).collect(Collectors.toSet());
    keptIndexes.stream().filter(index -> !present.contains(index.id())).forEach(indexes::add);
    indexes.removeIf(index -> droppedIndexes.contains(index.id()));
    indexes.replaceAll(this::relocated);
    branch.ifPresent(from -> indexes.replaceAll(index -> from.inParent(index, written)));
    return file.with(
        nextRowId.isEmpty()
            ? manifest
            : Protobuf.with(manifest, Manifest.NEXT_ROW_ID, nextRowId.getAsLong()),
        indexes);
  }

  private UnknownFieldSet withoutRemoved(UnknownFieldSet manifest) throws IOException {
    return removedFragments.isEmpty()
        ? manifest
        : FragmentMessages.replace(
            manifest,
            FragmentMessages.of(manifest).stream()
                .filter(fragment -> !removedFragments.contains(FragmentMessages.id(fragment)))
                .toList());
  }

  private UnknownFieldSet withProperties(UnknownFieldSet manifest) throws IOException {
    Map<String, String> config = Protobuf.map(manifest, Manifest.CONFIG);
    properties.forEach((key, value) -> config.compute(key, (unused, old) -> value.orElse(null)));
    long flags = Protobuf.number(manifest, Manifest.WRITER_FLAGS);
    return Protobuf.with(
        Protobuf.withMap(manifest, Manifest.CONFIG, config),
        Manifest.WRITER_FLAGS,
        config.isEmpty() ? flags & ~HAS_CONFIG_FLAG : flags | HAS_CONFIG_FLAG);
  }

  private StoredIndex relocated(StoredIndex index) {
    Integer base = indexBases.get(index.id());
    return base == null ? index : index.withBase(base);
  }
}
