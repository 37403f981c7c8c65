package dev.sparklance.engine;

import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.format.Manifests;
import dev.sparklance.engine.format.StoredIndex;
import dev.sparklance.engine.index.LanceIndexes;
import dev.sparklance.engine.workaround.InheritedIndexes;
import dev.sparklance.error.LanceException;
import dev.sparklance.error.Refusal;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import dev.sparklance.table.TableCapabilities;
import dev.sparklance.table.TableMetadata;
import java.io.Serializable;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.lance.Dataset;

/**
 * A handle on one version of a table. It holds nothing open, so it can be kept and shipped freely,
 * and each JVM reads the version when it first needs to. The version's content, as a plain value,
 * is its {@link #metadata}.
 *
 * @param createdAt tells this version from one of the same number in a re-created table
 */
public record Snapshot(TableRef table, long version, Instant createdAt) implements Serializable {
  /** Work on an open dataset, which must not be kept or changed. */
  public interface DatasetCall<T> {
    T apply(Dataset dataset) throws Exception;
  }

  /** Key of something that is worked out once for each open version. */
  private enum Fact {
    INDEXES,
    MISPLACED_INDEXES,
    ROWS
  }

  /** The latest version, or nothing if there is no table. */
  public static Optional<Snapshot> findLatest(TableRef table) {
    return Lookouts.latest(table);
  }

  public static Snapshot latest(TableRef table) {
    return findLatest(table).orElseThrow(() -> TableDirectory.notATable(table));
  }

  /** A version by number, or nothing if it was never made or has been cleaned up. */
  public static Optional<Snapshot> find(TableRef table, long version) {
    return Lookouts.find(table, version);
  }

  /** The handle on a version of a table whose metadata is known. */
  public static Snapshot of(TableRef table, TableMetadata version) {
    return new Snapshot(table, version.version(), version.createdAt());
  }

  /** Whether storage still holds this very version. */
  public boolean stillExists() {
    return find(table, version).filter(this::isSameVersion).isPresent();
  }

  public boolean isSameVersion(Snapshot other) {
    return version == other.version && createdAt.equals(other.createdAt);
  }

  public Manifest manifest() {
    return Manifests.of(this);
  }

  public TableMetadata metadata() {
    return manifest().metadata();
  }

  public TableCapabilities capabilities() {
    return metadata().capabilities();
  }

  public TableSchema schema() {
    return table.naming(metadata()::schema);
  }

  public Layout layout() {
    return table.naming(() -> StoredLayout.of(metadata()));
  }

  public FileFormat format() {
    return metadata().format();
  }

  public Map<String, String> properties() {
    return metadata().properties();
  }

  public List<DataFragment> fragments() {
    return listable().fragments();
  }

  public Map<Integer, DataFragment> fragmentsById() {
    return listable().fragmentsById();
  }

  /** The segments that lance-core can list, which is those whose format it knows. */
  public List<IndexSegment> indexes() {
    return manifest().indexes().isEmpty()
        ? List.of()
        : remember(
            Fact.INDEXES,
            "list the indexes of",
            dataset -> dataset.getIndexes().stream().map(LanceIndexes::of).toList());
  }

  /** The segments whose format or type lance-core does not know. */
  public List<StoredIndex> unreadableIndexes() {
    if (manifest().indexes().isEmpty()) {
      return List.of();
    }
    Set<UUID> readable =
        indexes().stream()
            .filter(segment -> segment.isInternal() || segment.hasKnownType())
            .map(IndexSegment::id)
            .collect(Collectors.toSet());
    return manifest().indexes().stream().filter(index -> !readable.contains(index.id())).toList();
  }

  /** Whether {@link #indexes} has a segment, which it does not if the format is too new. */
  public boolean lists(StoredIndex index) {
    return indexes().stream().anyMatch(segment -> segment.id().equals(index.id()));
  }

  /** See {@link InheritedIndexes#misplaced}. */
  public Map<UUID, Integer> misplacedIndexes() {
    return manifest().sources().isEmpty()
        ? Map.of()
        : remember(
            Fact.MISPLACED_INDEXES,
            "list the indexes of",
            unused -> InheritedIndexes.misplaced(table, manifest()));
  }

  /** Whether an index finds the rows that hold a given value of a column. */
  public boolean hasLookupIndex(String column) {
    List<Integer> id = schema().find(List.of(column)).map(Fields::id).stream().toList();
    return indexes().stream()
        .anyMatch(
            index ->
                Set.of("btree", "bitmap").contains(index.type()) && index.fieldIds().equals(id));
  }

  /** The number of rows. A legacy table's metadata may be wrong about it, so Lance is asked. */
  public long countRows() {
    return remember(Fact.ROWS, "count the rows of", Dataset::countRows);
  }

  public <T> T call(String action, DatasetCall<T> call) {
    try (Datasets.Lease lease = Datasets.lease(this)) {
      return attempt(action, () -> call.apply(lease.dataset()));
    }
  }

  /** Calls lance-core. If that fails because this version's files were taken away, it says so. */
  public <T> T attempt(String action, Callable<T> call) {
    try {
      return table.call(action, call);
    } catch (LanceException e) {
      boolean missing =
          e.getCause() instanceof NoSuchFileException
              || String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).contains("not found");
      throw missing && !stillExists() ? new VersionGoneException(this) : e;
    }
  }

  /** Like {@link #call}, but once for each {@code key} while this version stays open. */
  public <T> T remember(Object key, String action, DatasetCall<T> call) {
    try (Datasets.Lease lease = Datasets.lease(this)) {
      return lease.remember(key, () -> attempt(action, () -> call.apply(lease.dataset())));
    }
  }

  private TableMetadata listable() {
    if (!capabilities().listsFragments()) {
      throw Refusal.unsupported(
          table,
          "it was written before Lance 0.8. Append a row to it, or copy it, to bring it up to"
              + " date.");
    }
    return metadata();
  }

  @Override
  public String toString() {
    return table + " version " + version;
  }
}
