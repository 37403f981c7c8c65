package dev.sparklance.catalog;

import dev.sparklance.ConstraintCatalog;
import dev.sparklance.LanceDataSource;
import dev.sparklance.StagingCatalog;
import dev.sparklance.catalog.procedure.Procedures;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.maintenance.Clones;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.StagedLanceTable;
import dev.sparklance.write.TableRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.DelegatingCatalogExtension;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.expressions.Transform;
import org.jspecify.annotations.Nullable;

/**
 * Set as {@code spark_catalog}, gives the Lance tables in Spark's own catalog every feature. The
 * metastore keeps their names, and every other table is left to it.
 */
@SuppressWarnings("deprecation") // Spark 4.0 lacks the methods that take a TableInfo.
public final class LanceSessionCatalog extends DelegatingCatalogExtension
    implements ConstraintCatalog, ProcedureCatalog {
  /** The stored tables, by path. */
  private final LanceCatalog paths = new LanceCatalog();

  @Override
  public Set<TableCatalogCapability> capabilities() {
    return SparkRelease.withConstraints(super.capabilities());
  }

  @Override
  public Table loadTable(Identifier identifier) throws NoSuchTableException {
    Optional<Identifier> path = path(identifier);
    return path.isPresent() ? paths.loadTable(path.get()) : super.loadTable(identifier);
  }

  @Override
  public Table loadTable(Identifier identifier, String version) throws NoSuchTableException {
    Optional<Identifier> path = path(identifier);
    return path.isPresent()
        ? paths.loadTable(path.get(), version)
        : super.loadTable(identifier, version);
  }

  @Override
  public Table loadTable(Identifier identifier, long epochMicros) throws NoSuchTableException {
    Optional<Identifier> path = path(identifier);
    return path.isPresent()
        ? paths.loadTable(path.get(), epochMicros)
        : super.loadTable(identifier, epochMicros);
  }

  @Override
  public Table createTable(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (!isLance(properties)) {
      if (!CheckConstraints.of(properties).isEmpty()) {
        throw Refusal.unsupported(
            "%s cannot have a CHECK constraint unless it is USING lance. Leave it out."
                .formatted(identifier));
      }
      return super.createTable(identifier, columns, partitions, properties);
    }
    Identifier path = reserve(identifier, columns, properties);
    return orUnreserve(
        identifier,
        () -> {
          Table table =
              paths.tableExists(path) || columns.length == 0
                  ? Adoption.of(
                      TableRef.atPath(path.name(), StorageOptions.NONE),
                      columns,
                      partitions,
                      properties)
                  : paths.createTable(path, columns, partitions, properties);
          copySchema(identifier);
          return table;
        });
  }

  /** Null makes Spark write to another format's table directly, as it would without us. */
  @Override
  public @Nullable StagedTable stageCreate(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (!isLance(properties)) {
      super.createTable(identifier, columns, partitions, properties);
      return null;
    }
    Identifier path = reserve(identifier, columns, properties);
    return orUnreserve(
        identifier,
        () ->
            ((StagedLanceTable) paths.stageCreate(path, columns, partitions, properties))
                .then(() -> copySchema(identifier), () -> Metastore.remove(identifier)));
  }

  @Override
  public StagedTable stageReplace(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties)
      throws NoSuchTableException {
    super.loadTable(identifier);
    Identifier path =
        Metastore.entry(identifier)
            .filter(entry -> isLance(properties))
            .map(LanceSessionCatalog::path)
            .orElseThrow(
                () ->
                    new UnsupportedOperationException(
                        "%s can be replaced only if it is and stays USING lance. Drop it first."
                            .formatted(identifier)));
    return ((StagedLanceTable) paths.stageCreateOrReplace(path, columns, partitions, properties))
        .then(() -> copySchema(identifier), () -> {});
  }

  @Override
  public @Nullable StagedTable stageCreateOrReplace(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties) {
    try {
      return super.tableExists(identifier)
          ? stageReplace(identifier, columns, partitions, properties)
          : stageCreate(identifier, columns, partitions, properties);
    } catch (AnalysisException e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  @Override
  public Table alterTable(Identifier identifier, TableChange... changes)
      throws NoSuchTableException {
    Optional<Identifier> path = path(identifier);
    if (path.isEmpty()) {
      return super.alterTable(identifier, changes);
    }
    Table altered = paths.alterTable(path.get(), changes);
    copySchema(identifier);
    return altered;
  }

  @Override
  public boolean dropTable(Identifier identifier) {
    Metastore.entry(identifier).ifPresent(LanceSessionCatalog::requireDroppable);
    return super.dropTable(identifier);
  }

  @Override
  public boolean purgeTable(Identifier identifier) {
    Metastore.entry(identifier).ifPresent(LanceSessionCatalog::requireDroppable);
    return super.purgeTable(identifier);
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    if (cascade && namespace.length == 1) {
      Metastore.entries(namespace[0]).forEach(LanceSessionCatalog::requireDroppable);
    }
    return super.dropNamespace(namespace, cascade);
  }

  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    Metastore.entry(from)
        .flatMap(Metastore::managed)
        .ifPresent(LanceSessionCatalog::requireMovable);
    super.renameTable(from, to);
  }

  @Override
  public UnboundProcedure loadProcedure(Identifier identifier) {
    return Procedures.load(paths, identifier);
  }

  @Override
  public Identifier[] listProcedures(String[] namespace) {
    return Procedures.list(namespace);
  }

  /**
   * The metastore's entry comes first, since it chooses a managed table's place and wants it empty.
   */
  private Identifier reserve(
      Identifier identifier, Column[] columns, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    Map<String, String> notes = new HashMap<>(properties);
    notes
        .keySet()
        .removeIf(
            key ->
                TableRequest.usersOwn(properties).containsKey(key)
                    || key.startsWith(TableCatalog.OPTION_PREFIX));
    notes.put(LanceDataSource.CREATED_BY_CATALOG, "true");
    super.createTable(identifier, columns, new Transform[0], notes);
    return path(Metastore.entry(identifier).orElseThrow());
  }

  private <T> T orUnreserve(Identifier identifier, Callable<T> create) {
    try {
      return create.call();
    } catch (Exception e) {
      Metastore.remove(identifier);
      return ExceptionUtils.rethrow(e);
    }
  }

  private static void copySchema(Identifier identifier) {
    Metastore.entry(identifier).ifPresent(Metastore::copySchema);
  }

  private static void requireDroppable(CatalogTable entry) {
    Metastore.managed(entry).ifPresent(table -> Clones.requireNone(table, "dropped"));
  }

  /** Branches and clones hold the path of a table's files. */
  private static void requireMovable(Snapshot table) {
    Clones.requireNone(table, "renamed");
    if (!new Refs(table).branches().isEmpty()) {
      throw Refusal.inUse(
          table.table(), "it cannot be renamed while it has branches. Drop them first.");
    }
  }

  /** What the catalog of paths calls a Lance table, or a metadata table or branch of one. */
  private Optional<Identifier> path(Identifier identifier) {
    String[] namespace = identifier.namespace();
    if (Metastore.isTaken(identifier)) {
      return Metastore.entry(identifier).map(LanceSessionCatalog::path);
    }
    if (namespace.length == 0
        || namespace.length > 2
        || !Resolver.mayBeDerived(identifier.name())) {
      return Optional.empty();
    }
    String database = namespace.length == 2 ? namespace[0] : Metastore.currentDatabase();
    return Metastore.entry(Identifier.of(new String[] {database}, namespace[namespace.length - 1]))
        .map(owner -> Identifier.of(new String[] {path(owner).name()}, identifier.name()));
  }

  private static Identifier path(CatalogTable entry) {
    return Identifier.of(new String[0], Metastore.path(entry));
  }

  private static boolean isLance(Map<String, String> properties) {
    return properties.containsKey(TableCatalog.PROP_PROVIDER) && StagingCatalog.isLance(properties);
  }
}
