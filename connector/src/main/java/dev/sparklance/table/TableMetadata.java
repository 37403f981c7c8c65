package dev.sparklance.table;

import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What one version of a table consists of, as a plain value. The schema and the fragments are
 * decoded on first use, since an append needs no fragment and a DROP no schema.
 */
public final class TableMetadata {
  private final long version;
  private final Instant createdAt;
  private final FileFormat format;
  private final boolean stableRowIds;
  private final Map<String, String> properties;
  private final Lazy<TableSchema> schema;
  private final Lazy<List<DataFragment>> fragments;
  private final Lazy<Map<Integer, DataFragment>> fragmentsById = new Lazy<>(this::index);
  private final Lazy<Set<Integer>> commonFields = new Lazy<>(this::findCommonFields);
  private final Lazy<TableCapabilities> capabilities =
      new Lazy<>(() -> new TableCapabilities(this));

  public TableMetadata(
      long version,
      Instant createdAt,
      FileFormat format,
      boolean stableRowIds,
      Map<String, String> properties,
      Supplier<TableSchema> schema,
      Supplier<List<DataFragment>> fragments) {
    this.version = version;
    this.createdAt = createdAt;
    this.format = format;
    this.stableRowIds = stableRowIds;
    this.properties = Map.copyOf(properties);
    this.schema = new Lazy<>(schema);
    this.fragments = new Lazy<>(fragments);
  }

  public long version() {
    return version;
  }

  /** Tells this version from one of the same number in a re-created table. */
  public Instant createdAt() {
    return createdAt;
  }

  public FileFormat format() {
    return format;
  }

  /** The setting itself. To decide what to do with a table, ask its {@link #capabilities}. */
  public boolean stableRowIds() {
    return stableRowIds;
  }

  public Map<String, String> properties() {
    return properties;
  }

  public TableSchema schema() {
    return schema.get();
  }

  public List<DataFragment> fragments() {
    return fragments.get();
  }

  /** In the order of {@link #fragments}. */
  public Map<Integer, DataFragment> fragmentsById() {
    return fragmentsById.get();
  }

  /** A fragment that this version is known to have. */
  public DataFragment fragment(int id) {
    return Objects.requireNonNull(fragmentsById().get(id), () -> "No fragment " + id);
  }

  /** The ids of the fields that no fragment lacks. */
  public Set<Integer> fieldsInEveryFragment() {
    return commonFields.get();
  }

  /** The first id that no field has, or has had in a file that is still in use. */
  public int nextFieldId() {
    return IntStream.concat(
                schema().flatten().mapToInt(Fields::id),
                fragments().stream().flatMapToInt(DataFragment::fieldIds))
            .max()
            .orElse(-1)
        + 1;
  }

  /** Whether a row id from a user is safe to fetch: an address must lie within a fragment. */
  public boolean mayHold(long rowId) {
    if (rowId < 0 || stableRowIds) {
      return rowId >= 0;
    }
    DataFragment fragment = fragmentsById().get(DataFragment.idOf(rowId));
    return fragment != null && rowId < DataFragment.address(fragment.id(), fragment.storedRows());
  }

  public TableCapabilities capabilities() {
    return capabilities.get();
  }

  private Map<Integer, DataFragment> index() {
    Map<Integer, DataFragment> byId = new LinkedHashMap<>();
    fragments().forEach(fragment -> byId.put(fragment.id(), fragment));
    return Collections.unmodifiableMap(byId);
  }

  private Set<Integer> findCommonFields() {
    Set<Integer> ids =
        schema().flatten().map(Fields::id).collect(Collectors.toCollection(HashSet::new));
    fragments()
        .forEach(
            fragment -> ids.retainAll(fragment.fieldIds().boxed().collect(Collectors.toSet())));
    return Set.copyOf(ids);
  }
}
