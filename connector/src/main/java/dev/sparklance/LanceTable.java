package dev.sparklance;

import dev.sparklance.alter.MergeSchema;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.LateWrites;
import dev.sparklance.commit.WriteId;
import dev.sparklance.commit.change.RowDelta;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.OwnChanges;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.MemWal;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.index.IndexedTable;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.maintenance.AutoCompaction;
import dev.sparklance.metadata.MetadataTable;
import dev.sparklance.option.Options;
import dev.sparklance.option.OtherFormats;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.option.Use;
import dev.sparklance.partition.PartitionedTable;
import dev.sparklance.rowlevel.LanceRowLevelOperation;
import dev.sparklance.scan.LanceScanBuilder;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.scan.QueryState;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.StatementContext;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.Declarations;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.search.SearchReads;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.spark.WriterPartitioning;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.stream.LanceStream;
import dev.sparklance.stream.rule.ReadChanges;
import dev.sparklance.write.LaidOutTable;
import dev.sparklance.write.NewTableWriteBuilder;
import dev.sparklance.write.TableRequest;
import dev.sparklance.write.TableWriteBuilder;
import dev.sparklance.write.WriteAuditPublish;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A Lance table that exists. It keeps the schema it was loaded with, but each query reads the
 * latest version, unless the table was loaded at a past one.
 */
public final class LanceTable
    implements SupportsRead,
        SupportsWrite,
        SupportsMetadataColumns,
        TruncatableTable,
        SupportsRowLevelOperations,
        IndexedTable,
        PartitionedTable,
        LaidOutTable {
  private final Snapshot loaded;
  private final boolean past;
  private final Map<String, String> loadOptions;
  private final Map<String, String> catalogProperties;
  private final TableSchema stored;
  private final StructType schema;
  private final Options loadedWith;
  private final Map<String, String> properties = new TreeMap<>();

  private static final class Load {

    /** What a writer that replaces the schema gave as {@code partitionBy}. */
    volatile Layout newLayout = Layout.NONE;

    final long nanoTime = System.nanoTime();
  }

  /** Stands for one load of the table, under any options. A statement's reads are found by it. */
  private final Load handle;

  private final Optional<StatementContext> statement;

  private LanceTable(
      Snapshot loaded,
      boolean past,
      Map<String, String> loadOptions,
      Map<String, String> catalogProperties,
      Load handle,
      Optional<StatementContext> statement) {
    this.handle = handle;
    this.statement = statement;
    this.loaded = loaded;
    this.past = past;
    this.loadOptions = Map.copyOf(loadOptions);
    this.catalogProperties = catalogProperties;
    this.stored = loaded.schema();
    this.loadedWith = options(Map.of());
    this.schema = SparkTypes.of(loadedWith.withTable(loaded.properties())).schema(stored);
    properties.putAll(loaded.properties());
    properties.keySet().removeAll(Set.of(StoredLayout.PARTITIONING, StoredLayout.CLUSTERING));
    // A table that was made from SHOW CREATE TABLE would take these for its own past.
    properties
        .keySet()
        .removeIf(
            key -> key.startsWith(WriteId.PROPERTY_PREFIX) || key.equals(LateWrites.PURGED_AT));
    properties.putAll(Declarations.of(schema));
    properties.put(Settings.DATA_STORAGE_VERSION.key(), loaded.format().toString());
    properties.put(Settings.STABLE_ROW_IDS.key(), String.valueOf(loaded.metadata().stableRowIds()));
    properties.put(TableCatalog.PROP_PROVIDER, LanceDataSource.NAME);
    properties.put(TableCatalog.PROP_LOCATION, loaded.table().location().toString());
    properties.putAll(catalogProperties);
  }

  /** {@code catalogProperties} say how a catalog holds the table, such as whether it owns it. */
  public static LanceTable of(
      Snapshot latest, Map<String, String> options, Map<String, String> catalogProperties) {
    LanceTable table =
        new LanceTable(latest, false, options, catalogProperties, new Load(), Optional.empty());
    return TimeTravel.of(latest, table.loadedWith).map(table::at).orElse(table);
  }

  /** This table as it was, read-only. */
  public LanceTable at(Snapshot version) {
    return new LanceTable(
        version, true, loadOptions, catalogProperties, new Load(), Optional.empty());
  }

  @Override
  public LanceTable withOptions(Map<String, String> options) {
    TableRef named = loaded.table().withStorage(StorageOptions.of(options));
    Snapshot reached = new Snapshot(named, loaded.version(), loaded.createdAt());
    Snapshot chosen =
        options(options)
            .given(Settings.BRANCH)
            .filter(name -> !past)
            .map(name -> Snapshot.latest(new Refs(reached).branch(name)))
            .orElse(reached);
    return new LanceTable(
        chosen, past, overLoadOptions(options), catalogProperties, handle, statement);
  }

  @Override
  public LanceTable withFixedSchema() {
    return new LanceTable(loaded, past, loadOptions, Map.of(), handle, statement);
  }

  @Override
  public Snapshot snapshot() {
    return loaded;
  }

  @Override
  public LanceTable withStatement(StatementContext context) {
    return new LanceTable(
        loaded, past, loadOptions, catalogProperties, handle, Optional.of(context));
  }

  @Override
  public boolean isSameLoad(LoadedTable other) {
    return other instanceof LanceTable table && table.handle == handle;
  }

  @Override
  public boolean isLoadedWithBranch() {
    return loadedWith.given(Settings.BRANCH).isPresent();
  }

  public Table metadata(MetadataTable kind) {
    return kind.of(loaded, () -> locate(Map.of()).snapshot());
  }

  @Override
  public String name() {
    return loaded.table().name();
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return schema;
  }

  @Override
  public Transform[] partitioning() {
    return loaded
        .table()
        .naming(
            () -> {
              Optional<Transform[]> asked = WriterPartitioning.find();
              if (asked.isPresent() && isLoadedWith(Settings.OVERWRITE_SCHEMA)) {
                handle.newLayout = Layout.of(asked.get());
              } else if (asked.isPresent()) {
                loaded.layout().require(Layout.of(asked.get()), stored);
              }
              return asked.orElseGet(loaded.layout()::toTransforms);
            });
  }

  @Override
  public Layout layoutToWrite() {
    return isLoadedWith(Settings.OVERWRITE_SCHEMA) ? handle.newLayout : loaded.layout();
  }

  @Override
  public Map<String, String> properties() {
    return Collections.unmodifiableMap(properties);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return Stream.concat(
            Arrays.stream(MetadataColumns.of(stored)), SearchReads.metadataColumns(stored).stream())
        .toArray(MetadataColumn[]::new);
  }

  @Override
  public Set<TableCapability> capabilities() {
    Set<TableCapability> capabilities =
        EnumSet.of(
            TableCapability.BATCH_READ,
            TableCapability.BATCH_WRITE,
            TableCapability.MICRO_BATCH_READ,
            TableCapability.STREAMING_WRITE,
            TableCapability.TRUNCATE,
            TableCapability.OVERWRITE_BY_FILTER,
            TableCapability.OVERWRITE_DYNAMIC);
    if (!catalogProperties.isEmpty()) {
      // Evolution goes through the catalog, and so only through ours.
      SparkRelease.automaticSchemaEvolution().ifPresent(capabilities::add);
    }
    if (isLoadedWith(Settings.OVERWRITE_SCHEMA) || isLoadedWith(Settings.MERGE_SCHEMA)) {
      // Only then, since it also keeps Spark from resolving UPDATE and MERGE.
      capabilities.add(TableCapability.ACCEPT_ANY_SCHEMA);
    }
    return capabilities;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    TableState state = state(options.asCaseSensitiveMap());
    if (state.options().given(Settings.METADATA_TABLE).isPresent()) {
      throw Refusal.invalidOption(
          loaded.table(),
          "the option metadata_table is for paths. Read a table such as %s.history."
              .formatted(name()));
    }
    if (ReadChanges.isAsked(options)) {
      throw Refusal.invalidOption(
          loaded.table(),
          "the options changes and skip_deletes need the connector's analyzer rules. Give the jar"
              + " to Spark when it starts.");
    }
    if (!namesPastVersion(state)) {
      WriteAuditPublish.checkRead(state.snapshot(), state.options());
    }
    return SearchReads.scan(state)
        .orElseGet(
            () ->
                new LanceScanBuilder(
                    state,
                    ScanHints.of(options),
                    spec -> {
                      LanceStream stream = new LanceStream(spec, past);
                      loaded
                          .table()
                          .check(() -> Use.READ_STREAM.check(options.asCaseSensitiveMap()));
                      return stream;
                    }));
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    Map<String, String> given = info.options().asCaseSensitiveMap();
    if (isStream() && options(given).get(Settings.MERGE_SCHEMA)) {
      // An earlier batch may have added columns.
      LanceTable current = LanceTable.of(locate(given).snapshot(), loadOptions, catalogProperties);
      return current.write(current.stateToWriteRows(Use.WRITE, given), info, true);
    }
    TableState state = stateToWriteRows(Use.WRITE, given);
    for (Setting<Boolean> flag : List.of(Settings.MERGE_SCHEMA, Settings.OVERWRITE_SCHEMA)) {
      if (state.options().given(flag).orElse(false) && !isLoadedWith(flag)) {
        throw Refusal.invalidOption(
            loaded.table(),
            "%s applies only to a batch of rows whose columns are matched by name. Use save, saveAsTable or writeTo."
                .formatted(flag.key()));
      }
    }

    if (isLoadedWith(Settings.OVERWRITE_SCHEMA)) {
      TableRequest request =
          new TableRequest(
              state.snapshot().table(),
              info.schema().asNullable(),
              handle.newLayout,
              Map.of(),
              Optional.of(state.snapshot()));
      return new NewTableWriteBuilder(request, info);
    }
    return write(state, info, isLoadedWith(Settings.MERGE_SCHEMA));
  }

  private WriteBuilder write(TableState state, LogicalWriteInfo info, boolean mergesSchema) {
    return new TableWriteBuilder(
        state,
        info,
        statement,
        mergesSchema ? Optional.of(new MergeSchema(state, info)) : Optional.empty(),
        () -> AutoCompaction.after(state));
  }

  /** Every other write has been bound to its statement. */
  private boolean isStream() {
    return statement.isEmpty();
  }

  @Override
  public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    return () ->
        new LanceRowLevelOperation(info.command(), options -> stateToWriteRows(Use.DML, options));
  }

  @Override
  public boolean truncateTable() {
    TableState state = stateToWriteRows(Use.DML, Map.of());
    WriteId.commitOnce(
        RowDelta.overwrite(state.snapshot(), List.of(), "truncate"), state.options());
    return true;
  }

  private boolean isLoadedWith(Setting<Boolean> flag) {
    return loadedWith.given(flag).orElse(false);
  }

  private Options options(Map<String, String> callOptions) {
    return loaded.table().naming(() -> Options.of(overLoadOptions(callOptions)));
  }

  private Map<String, String> overLoadOptions(Map<String, String> callOptions) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(loadOptions);
    all.putAll(callOptions);
    all.values().removeIf(Objects::isNull);
    return all;
  }

  private boolean namesPastVersion(TableState state) {
    return past
        || state.options().given(Settings.VERSION).isPresent()
        || state.options().given(Settings.TIMESTAMP).isPresent();
  }

  private TableState stateToWriteRows(Use use, Map<String, String> callOptions) {
    TableState state = writableState(callOptions);
    loaded
        .table()
        .check(
            () -> {
              use.check(overLoadOptions(callOptions));
              OtherFormats.refuseTransactionId(state.options());
            });
    WriteAuditPublish.checkWrite(state.snapshot(), state.options());
    return state;
  }

  @Override
  public TableState state(Map<String, String> callOptions) {
    TableState state = locate(callOptions);
    if (!namesPastVersion(state)) {
      MemWal.requireMerged(state.snapshot(), state.options());
    }
    return state;
  }

  private TableState locate(Map<String, String> callOptions) {
    Options given = options(callOptions);
    // Limits and counts are worked out for the whole table.
    Options options =
        given.given(Settings.FRAGMENTS).isPresent() ? given.with(Settings.PUSHDOWN, false) : given;
    TableRef named = loaded.table().withStorage(StorageOptions.of(callOptions));
    TableRef table =
        options
            .given(Settings.BRANCH)
            .map(name -> new Refs(Snapshot.latest(named)).branch(name))
            .orElse(named);
    if (past && !table.equals(named)) {
      throw Refusal.invalidOption(
          named,
          "a past version cannot be read with the option branch. Name the branch, as in %s."
              .formatted(table));
    }

    Snapshot snapshot =
        past
            ? loaded
            : QueryState.current()
                .latest(
                    table,
                    () ->
                        table.equals(loaded.table()) && OwnChanges.isFresh(loaded, handle.nanoTime)
                            ? loaded
                            : Snapshot.latest(table));
    if (!past) {
      snapshot = TimeTravel.of(snapshot, options).orElse(snapshot);
    }
    return new TableState(
        snapshot,
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema),
        options.withTable(snapshot.properties()));
  }

  @Override
  public TableState writableState(Map<String, String> callOptions) {
    loaded.table().requireWritable();
    TableState state = state(callOptions);
    TableRef table = state.snapshot().table();
    if (namesPastVersion(state)) {
      throw Refusal.readOnly(
          table,
          "version %d is read-only, as a past version. Write to the table without naming one."
              .formatted(state.snapshot().version()));
    }
    if (!state.snapshot().schema().withoutIds().storesLike(stored.withoutIds())) {
      if (!table.location().equals(loaded.table().location())) {
        throw Refusal.schemaMismatch(
            table,
            "its columns are not those of %s. Write to it by this name, without the option branch."
                .formatted(name()));
      }
      throw new ConflictException(table, "a change of the table's schema since it was loaded");
    }
    Committer.requireWritable(state.snapshot(), state.options());
    return state;
  }

  /** Spark finds a table's cached rows by this, so it tells past versions apart. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LanceTable table && identity().equals(table.identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }

  private List<Object> identity() {
    return List.of(
        loaded.table().location(),
        past ? List.of(loaded.version(), loaded.createdAt()) : List.of());
  }

  @Override
  public String toString() {
    return name();
  }
}
