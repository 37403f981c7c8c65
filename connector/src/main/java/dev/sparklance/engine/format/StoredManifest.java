package dev.sparklance.engine.format;

import dev.sparklance.engine.workaround.UnknownFeatures;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * What a version's manifest says and lance-core's Java API does not tell.
 *
 * @param unknownFeatures whatever a commit by lance-core 7 would erase, in words for a message
 * @param sources by base id, the tables that this one was cloned or branched from, its parent last
 */
public record StoredManifest(
    long version,
    List<String> unknownFeatures,
    long nextRowId,
    boolean hasPrimaryKey,
    List<StoredIndex> indexes,
    SortedMap<Integer, String> sources) {
  static final int NEXT_ROW_ID = 14;

  private static final int FIELDS = 1;
  private static final int BASE_PATHS = 18;
  private static final int FIELD_IS_PRIMARY_KEY = 12;
  private static final int BASE_ID = 1;
  private static final int BASE_IS_TABLE = 3;
  private static final int BASE_PATH = 4;

  /** Reads a version without opening it, which lance-core may refuse. */
  public static StoredManifest read(TableRef table, long version) {
    return table.call("read version %d of".formatted(version), () -> parse(table, version));
  }

  public static StoredManifest parse(TableRef table, long version) throws IOException {
    try (ManifestFile file = ManifestFile.open(table, version)) {
      UnknownFieldSet manifest = file.manifest();
      List<StoredIndex> indexes = file.indexes(manifest);
      SortedMap<Integer, String> sources = new TreeMap<>();
      for (UnknownFieldSet base : Protobuf.children(manifest, BASE_PATHS)) {
        if (Protobuf.number(base, BASE_IS_TABLE) != 0) {
          sources.put((int) Protobuf.number(base, BASE_ID), Protobuf.text(base, BASE_PATH));
        }
      }
      return new StoredManifest(
          version,
          UnknownFeatures.of(manifest, indexes),
          Protobuf.number(manifest, NEXT_ROW_ID),
          Protobuf.children(manifest, FIELDS).stream()
              .anyMatch(field -> field.hasField(FIELD_IS_PRIMARY_KEY)),
          indexes,
          sources);
    }
  }

  /** Refuses to build on this version, or to judge which files it needs. */
  public void requireUnderstood(TableRef table) {
    if (!unknownFeatures.isEmpty()) {
      throw Refusal.newerFeature(
          table,
          "version %d has %s, from a newer Lance, which a change by Spark would lose. Change the table with the client that wrote it, or copy its rows to a new table."
              .formatted(version, String.join(" and ", unknownFeatures)));
    }
  }

  /** The table that {@code table} was cloned or branched from. */
  public Optional<TableRef> parent(TableRef table) {
    return sources.isEmpty() ? Optional.empty() : source(table, sources.lastKey());
  }

  /** Nothing if that base path is no table, or is on another kind of storage than {@code table}. */
  public Optional<TableRef> source(TableRef table, int base) {
    return Optional.ofNullable(sources.get(base))
        .map(path -> path.startsWith("/") ? "file:" + path : unescaped(path))
        .filter(path -> path.startsWith(table.location().scheme() + ":/"))
        .map(Location::parse)
        .map(location -> new TableRef(location.toString(), location, table.storage()));
  }

  /** Undoes {@link Location#uri}. */
  private static String unescaped(String uri) {
    return uri.replace("%23", "#").replace("%3F", "?");
  }
}
