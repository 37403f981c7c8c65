package dev.sparklance.catalog;

import dev.sparklance.LanceDataSource;
import dev.sparklance.LanceTable;
import dev.sparklance.StagingCatalog;
import dev.sparklance.catalog.procedure.Procedures;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableRef;
import dev.sparklance.option.StorageOptions;
import dev.sparklance.write.StagedLanceTable;
import dev.sparklance.write.TableRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.DelegatingCatalogExtension;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Set as {@code spark_catalog}, gives the Lance tables in Spark's own catalog every feature. The
 * metastore keeps their names, and every other table is left to it.
 */
public final class LanceSessionCatalog extends DelegatingCatalogExtension
    implements StagingTableCatalog, ProcedureCatalog {
  /** The stored tables, by path. */
  private final LanceCatalog paths = new LanceCatalog();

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
                .then(() -> copySchema(identifier), () -> super.dropTable(identifier)));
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
        entry(identifier)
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
    return path(entry(identifier).orElseThrow());
  }

  private <T> T orUnreserve(Identifier identifier, Callable<T> create) {
    try {
      return create.call();
    } catch (Exception e) {
      super.dropTable(identifier);
      return ExceptionUtils.rethrow(e);
    }
  }

  /** The Lance table is the truth. The metastore's copy is for the tools that read only that. */
  @SuppressWarnings("deprecation")
  private void copySchema(Identifier identifier) {
    entry(identifier)
        .ifPresent(
            entry -> {
              StructType schema =
                  LanceTable.of(
                          Snapshot.latest(TableRef.atPath(path(entry).name(), StorageOptions.NONE)),
                          Map.of(),
                          Map.of())
                      .schema();
              SparkSession.active()
                  .sessionState()
                  .catalog()
                  .externalCatalog()
                  .alterTableDataSchema(
                      entry.database(),
                      entry.identifier().table(),
                      CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema));
            });
  }

  /** What the catalog of paths calls a Lance table, or a metadata table or branch of one. */
  private Optional<Identifier> path(Identifier identifier) {
    String[] namespace = identifier.namespace();
    if (namespace.length == 1 && super.tableExists(identifier)) {
      return entry(identifier).map(LanceSessionCatalog::path);
    }
    if (namespace.length == 0
        || namespace.length > 2
        || !Resolver.mayBeDerived(identifier.name())) {
      return Optional.empty();
    }
    String database =
        namespace.length == 2
            ? namespace[0]
            : SparkSession.active().sessionState().catalog().getCurrentDatabase();
    return entry(Identifier.of(new String[] {database}, namespace[namespace.length - 1]))
        .map(owner -> Identifier.of(new String[] {path(owner).name()}, identifier.name()));
  }

  private Optional<CatalogTable> entry(Identifier identifier) {
    try {
      return super.loadTable(identifier) instanceof V1Table table
              && table
                  .v1Table()
                  .provider()
                  .exists(provider -> isLance(Map.of(TableCatalog.PROP_PROVIDER, provider)))
          ? Optional.of(table.v1Table())
          : Optional.empty();
    } catch (AnalysisException absent) {
      return Optional.empty();
    }
  }

  private static Identifier path(CatalogTable entry) {
    return Identifier.of(new String[0], CatalogUtils.URIToString(entry.location()));
  }

  private static boolean isLance(Map<String, String> properties) {
    return properties.containsKey(TableCatalog.PROP_PROVIDER) && StagingCatalog.isLance(properties);
  }
}
