package dev.sparklance.engine;

import dev.sparklance.engine.format.StoredIndex;
import dev.sparklance.engine.format.StoredManifest;
import dev.sparklance.engine.format.StoredSchema;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.engine.workaround.InheritedIndexes;
import dev.sparklance.error.LanceException;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.storage.TableRef;
import java.io.Serializable;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.lance.Dataset;
import org.lance.ManifestSummary;

/**
 * One version of a table. It holds nothing open, so it can be kept and shipped freely.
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
    SCHEMA,
    FRAGMENTS,
    SUMMARY,
    INDEXES,
    MANIFEST,
    MISPLACED_INDEXES,
    COMMON_FIELDS,
    ROWS
  }

  private record Summary(
      FileFormat format, boolean stableRowIds, boolean listable, Map<String, String> properties) {}

  /** The latest version, or nothing if there is no table. */
  public static Optional<Snapshot> findLatest(TableRef table) {
    return Datasets.identify(table, OptionalLong.empty());
  }

  public static Snapshot latest(TableRef table) {
    return findLatest(table).orElseThrow(() -> TableDirectory.notATable(table));
  }

  /** A version by number, or nothing if it was never made or has been cleaned up. */
  public static Optional<Snapshot> find(TableRef table, long version) {
    return Datasets.identify(table, OptionalLong.of(version));
  }

  /** Whether storage still holds this very version. */
  public boolean stillExists() {
    return find(table, version).filter(this::isSameVersion).isPresent();
  }

  public boolean isSameVersion(Snapshot other) {
    return version == other.version && createdAt.equals(other.createdAt);
  }

  public TableSchema schema() {
    return remember(
        Fact.SCHEMA, "read the schema of", dataset -> StoredSchema.read(table, dataset));
  }

  public FileFormat format() {
    return summary().format();
  }

  public boolean hasStableRowIds() {
    return summary().stableRowIds();
  }

  public Map<String, String> properties() {
    return summary().properties();
  }

  /**
   * Whether Lance may be given filters. The legacy format prunes by statistics that its writers got
   * wrong. A filter can abort the JVM if blobs or structs come along, as all columns do with one
   * that cannot be named.
   */
  public boolean canFilter() {
    return format() != FileFormat.LEGACY
        && (schema().fields().stream().allMatch(field -> ScanRequest.isAddressable(field.getName()))
            || schema()
                .flatten()
                .noneMatch(
                    field -> Fields.isBlob(field) || field.getType() instanceof ArrowType.Struct));
  }

  /** Whether {@link #fragments} can be had. Writers before Lance 0.8 recorded no row counts. */
  public boolean listsFragments() {
    return summary().listable();
  }

  public List<DataFragment> fragments() {
    if (!listsFragments()) {
      // getFragments would abort the JVM.
      throw Refusal.unsupported(
          table,
          "it was written before Lance 0.8. Append a row to it, or copy it, to bring it up to"
              + " date.");
    }
    return remember(
        Fact.FRAGMENTS,
        "list the fragments of",
        dataset ->
            dataset.getFragments().stream()
                .map(fragment -> new DataFragment(fragment.metadata()))
                .toList());
  }

  public Map<Integer, DataFragment> fragmentsById() {
    Map<Integer, DataFragment> byId = new LinkedHashMap<>();
    fragments().forEach(fragment -> byId.put(fragment.id(), fragment));
    return byId;
  }

  /** The ids of the fields that no fragment lacks. */
  public Set<Integer> fieldsInEveryFragment() {
    return remember(
        Fact.COMMON_FIELDS,
        "list the fragments of",
        dataset -> {
          Set<Integer> ids =
              schema().flatten().map(Fields::id).collect(Collectors.toCollection(HashSet::new));
          fragments()
              .forEach(
                  fragment ->
                      ids.retainAll(fragment.fieldIds().boxed().collect(Collectors.toSet())));
          return Set.copyOf(ids);
        });
  }

  public List<IndexSegment> indexes() {
    return remember(
        Fact.INDEXES,
        "list the indexes of",
        dataset -> dataset.getIndexes().stream().map(IndexSegment::of).toList());
  }

  public StoredManifest manifest() {
    return remember(Fact.MANIFEST, "open", unused -> StoredManifest.parse(table, version));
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
    return remember(
        Fact.MISPLACED_INDEXES,
        "list the indexes of",
        unused -> InheritedIndexes.misplaced(table, manifest()));
  }

  /** Whether a row id from a user is safe to fetch: an address must lie within a fragment. */
  public boolean mayHold(long rowId) {
    return rowId >= 0
        && (hasStableRowIds()
            || fragments().stream()
                .anyMatch(
                    fragment ->
                        fragment.id() == DataFragment.idOf(rowId)
                            && rowId < DataFragment.address(fragment.id(), fragment.storedRows())));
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

  private Summary summary() {
    return remember(
        Fact.SUMMARY,
        "open",
        dataset -> {
          ManifestSummary totals = dataset.getVersion().getManifestSummary();
          return new Summary(
              FileFormat.of(dataset.getLanceFileFormatVersion()),
              dataset.hasStableRowIds(),
              totals.getTotalFragments() == 0 || totals.getTotalDataFileRows() > 0,
              Map.copyOf(dataset.getConfig()));
        });
  }

  @Override
  public String toString() {
    return table + " version " + version;
  }
}
