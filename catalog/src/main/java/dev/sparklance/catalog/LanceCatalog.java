package dev.sparklance.catalog;

import dev.sparklance.LanceDataSource;
import dev.sparklance.LanceTable;
import dev.sparklance.StagingCatalog;
import dev.sparklance.TimeTravel;
import dev.sparklance.alter.AlterTable;
import dev.sparklance.catalog.procedure.Procedures;
import dev.sparklance.commit.AfterCommit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import dev.sparklance.maintenance.Clones;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Spark's catalog of Lance tables. It resolves paths, as in lance.`/dir/t`, and with a {@code root}
 * or an {@code impl} also names.
 */
public final class LanceCatalog extends StagingCatalog
    implements SupportsNamespaces, ProcedureCatalog {
  private String name = LanceDataSource.NAME;
  private Resolver resolver = new Resolver(name, Optional.empty(), StorageOptions.NONE);

  @Override
  public void initialize(String catalogName, CaseInsensitiveStringMap options) {
    name = catalogName;
    resolver = new Resolver(name, Registry.connect(name, options), StorageOptions.of(options));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String[] defaultNamespace() {
    return resolver.hasNames() ? new String[] {TableName.DEFAULT} : new String[0];
  }

  @Override
  public boolean tableExists(Identifier identifier) {
    return resolver.find(identifier).isPresent() || resolver.isDerived(identifier);
  }

  void requirePath(Identifier path) {
    resolver.requirePath(path);
  }

  @Override
  public Table loadTable(Identifier identifier) throws NoSuchTableException {
    return resolver.load(identifier, UnaryOperator.identity());
  }

  @Override
  public Table loadTable(Identifier identifier, String version) throws NoSuchTableException {
    return resolver.load(identifier, table -> table.at(History.resolve(table.snapshot(), version)));
  }

  @Override
  public Table loadTable(Identifier identifier, long epochMicros) throws NoSuchTableException {
    return resolver.load(
        identifier, table -> table.at(TimeTravel.atMicros(table.snapshot(), epochMicros)));
  }

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    return resolver.tables(namespace).stream()
        .map(table -> Identifier.of(namespace, table))
        .toArray(Identifier[]::new);
  }

  /** With the LOCATION of a table that exists, this only gives it a name. */
  @Override
  public Table createTable(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (properties.containsKey(TableCatalog.PROP_LOCATION)) {
      Placement placement = place(identifier, properties, Expectation.ABSENT);
      if (columns.length == 0 || Snapshot.findLatest(placement.table()).isPresent()) {
        LanceTable table = Adoption.of(placement.table(), columns, partitions, properties);
        placement.record().run();
        return table;
      }
    }
    return super.createTable(identifier, columns, partitions, properties);
  }

  @Override
  public Placement place(
      Identifier identifier, Map<String, String> properties, Expectation expected)
      throws NoSuchNamespaceException, TableAlreadyExistsException {
    return resolver.place(
        identifier,
        Optional.ofNullable(properties.get(TableCatalog.PROP_LOCATION)).map(Location::parse),
        expected);
  }

  @Override
  public Table alterTable(Identifier identifier, TableChange... changes)
      throws NoSuchTableException {
    if (!(loadTable(identifier) instanceof LanceTable table)) {
      throw Refusal.invalidArgument(
          "%s.%s is part of another Lance table, and cannot be altered."
              .formatted(name, identifier));
    }
    AlterTable.apply(table.writableState(Map.of()), List.of(changes));
    return AfterCommit.call(table.name(), "load it again", () -> loadTable(identifier));
  }

  @Override
  public boolean dropTable(Identifier identifier) {
    return resolver.drop(identifier, false);
  }

  @Override
  public boolean purgeTable(Identifier identifier) {
    return resolver.drop(identifier, true);
  }

  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    resolver.rename(from, to);
  }

  @Override
  public UnboundProcedure loadProcedure(Identifier identifier) {
    return Procedures.load(this, identifier);
  }

  @Override
  public Identifier[] listProcedures(String[] namespace) {
    return Procedures.list(namespace);
  }

  @Override
  public String[][] listNamespaces() throws NoSuchNamespaceException {
    return listNamespaces(new String[0]);
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    List<String> namespace = resolver.existing(parent);
    Stream<String> children =
        parent.length > 0 && namespace.isEmpty()
            ? Stream.empty()
            : resolver.registry().namespaces(namespace).stream();
    return Stream.concat(
            parent.length == 0 ? Stream.of(TableName.DEFAULT) : Stream.empty(), children)
        .distinct()
        .map(child -> TableName.append(namespace, child).toArray(String[]::new))
        .toArray(String[][]::new);
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    return resolver.registry().namespaceProperties(resolver.existing(namespace));
  }

  @Override
  public boolean namespaceExists(String[] namespace) {
    return resolver.findNamespace(List.of(namespace)).isPresent();
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    if (properties.containsKey(TableCatalog.PROP_LOCATION)) {
      throw Refusal.unsupported(
          "A namespace of catalog %s cannot have a LOCATION. Give its tables one.".formatted(name));
    }
    if (namespaceExists(namespace) || !resolver.createNamespace(List.of(namespace), properties)) {
      throw new NamespaceAlreadyExistsException(namespace);
    }
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes) {
    throw new UnsupportedOperationException(
        "A Lance namespace keeps the properties that it was created with.");
  }

  @Override
  public boolean dropNamespace(String[] typed, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    List<String> namespace = resolver.existing(typed);
    if (namespace.isEmpty()) {
      throw Refusal.unsupported(
          "The default namespace of catalog %s is its root, and cannot be dropped."
              .formatted(name));
    }
    Registry registry = resolver.registry();
    if (!cascade
        && !(registry.tables(namespace).isEmpty() && registry.namespaces(namespace).isEmpty())) {
      throw new NonEmptyNamespaceException(typed);
    }
    List<Snapshot> tables = registry.managedTables(namespace).toList();
    tables.forEach(table -> table.table().requireWritable());
    Clones.requireNoOthers(tables);
    List<Runnable> releaseSources = tables.stream().map(Clones::release).toList();
    registry.dropNamespace(namespace);
    releaseSources.forEach(Runnable::run);
    return true;
  }
}
