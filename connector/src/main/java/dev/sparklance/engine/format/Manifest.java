package dev.sparklance.engine.format;

import dev.sparklance.engine.workaround.UnknownFeatures;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.FileFormat;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * One version's manifest, decoded by Lance's specification. The numbers are those of table.proto.
 */
public final class Manifest {
  public static final int READER_FLAGS = 9;
  public static final int WRITER_FLAGS = 10;
  public static final long STABLE_ROW_IDS_FLAG = 2;
  static final int NEXT_ROW_ID = 14;
  static final int CONFIG = 16;
  static final int MAX_FRAGMENT_ID = 11;
  static final int TABLE_METADATA = 19;

  private static final long NEW_FORMAT_FLAG = 4;
  static final int FIELDS = 1;
  static final int VERSION = 3;
  static final int SCHEMA_METADATA = 5;
  private static final int TIMESTAMP = 7;
  static final int DATA_FORMAT = 15;
  private static final int BASE_PATHS = 18;
  private static final int FORMAT_VERSION = 2;
  private static final int FIELD_IS_PRIMARY_KEY = 12;
  private static final int BASE_ID = 1;
  private static final int BASE_IS_TABLE = 3;
  private static final int BASE_PATH = 4;

  private final UnknownFieldSet message;
  private final long fileBytes;

  private final List<StoredIndex> indexes;
  private final SortedMap<Integer, String> sources = new TreeMap<>();
  private final StoredTransaction transaction;
  private final TableMetadata metadata;
  private @Nullable List<String> unknownFeatures;

  Manifest(ManifestFile file) throws IOException {
    message = file.manifest();
    fileBytes = file.size();
    indexes = List.copyOf(file.indexes(message));
    transaction = StoredTransaction.of(file, message);
    UnknownFieldSet time = Protobuf.child(message, TIMESTAMP);

    for (UnknownFieldSet base : Protobuf.children(message, BASE_PATHS)) {
      if (Protobuf.number(base, BASE_IS_TABLE) != 0) {
        sources.put((int) Protobuf.number(base, BASE_ID), Protobuf.text(base, BASE_PATH));
      }
    }
    metadata =
        new TableMetadata(
            Protobuf.number(message, VERSION),
            Instant.ofEpochSecond(Protobuf.number(time, 1), Protobuf.number(time, 2)),
            format(message),
            (Protobuf.number(message, READER_FLAGS) & STABLE_ROW_IDS_FLAG) != 0,
            Protobuf.map(message, CONFIG),
            () ->
                Uncheck.get(
                    () ->
                        SchemaDecoder.decode(
                            Protobuf.children(message, FIELDS),
                            Protobuf.map(message, SCHEMA_METADATA))),
            () -> Uncheck.get(() -> FragmentMessages.decode(message)));
  }

  /** Reads a version without opening it, which lance-core may refuse. */
  public static Manifest read(TableRef table, long version) {
    return table.call(
        "read version %d of".formatted(version),
        () -> new Manifest(ManifestFile.read(table, version)));
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** Every index segment, whether or not lance-core can read it. */
  public List<StoredIndex> indexes() {
    return indexes;
  }

  /** By base id, the tables that this one was cloned or branched from, its parent last. */
  public SortedMap<Integer, String> sources() {
    return Collections.unmodifiableSortedMap(sources);
  }

  public long nextRowId() {
    return Protobuf.number(message, NEXT_ROW_ID);
  }

  /** The first id that no fragment has had. */
  public int nextFragmentId() {
    int listed = metadata.fragments().stream().mapToInt(DataFragment::id).max().orElse(-1);
    return 1
        + Math.max(
            listed, Objects.requireNonNullElse(Protobuf.optionalInt(message, MAX_FRAGMENT_ID), -1));
  }

  public long fileBytes() {
    return fileBytes;
  }

  /** The message itself, for those that show lance-core an edited copy. */
  public UnknownFieldSet message() {
    return message;
  }

  public StoredTransaction transaction() {
    return transaction;
  }

  boolean hasPrimaryKey() throws IOException {
    return Protobuf.children(message, FIELDS).stream()
        .anyMatch(field -> field.hasField(FIELD_IS_PRIMARY_KEY));
  }

  /**
   * Old writers named no format. lance-core then goes by the files, or by a flag if there are none.
   */
  private static FileFormat format(UnknownFieldSet manifest) throws IOException {
    if (manifest.hasField(DATA_FORMAT)) {
      return FileFormat.of(Protobuf.text(Protobuf.child(manifest, DATA_FORMAT), FORMAT_VERSION));
    }
    List<DataFragment> fragments = FragmentMessages.decode(manifest);
    if (fragments.isEmpty() && (Protobuf.number(manifest, WRITER_FLAGS) & NEW_FORMAT_FLAG) != 0) {
      return FileFormat.of("stable");
    }
    boolean newFiles =
        fragments.stream()
            .flatMap(fragment -> fragment.dataFiles().stream())
            .anyMatch(file -> file.majorVersion() > 0 || file.minorVersion() > 2);
    return newFiles ? FileFormat.V2_0 : FileFormat.LEGACY;
  }

  /** Refuses to build on this version, or to judge which files it needs. */
  public synchronized void requireUnderstood(TableRef table) {
    if (unknownFeatures == null) {
      unknownFeatures = table.call("read", () -> UnknownFeatures.of(message, indexes));
    }
    if (!unknownFeatures.isEmpty()) {
      throw Refusal.newerFeature(
          table,
          "version %d has %s, from a newer Lance, which a change by Spark would lose. Change the table with the client that wrote it, or copy its rows to a new table."
              .formatted(metadata.version(), String.join(" and ", unknownFeatures)));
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
