package dev.sparklance.catalog;

import dev.sparklance.commit.DriverPool;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.LanceException;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Where a catalog keeps its names. An entry may point at a place that holds no table yet. */
interface Registry {
  /**
   * A name, and where it points.
   *
   * @param external whether a user chose the place, so that the data outlives the name
   */
  record Entry(TableName name, TableRef table, boolean external) {}

  /** Nothing for a catalog that is configured for paths alone. */
  static Optional<Registry> connect(String catalog, CaseInsensitiveStringMap options) {
    String impl = options.getOrDefault("impl", "dir");
    if (!impl.equalsIgnoreCase("dir")) {
      return Optional.of(
          new NamespaceRegistry(
              catalog,
              NamespaceClient.connect(catalog, impl, options),
              StorageOptions.of(options)));
    }
    for (String key : options.keySet()) {
      if (!Set.of("impl", "root").contains(key) && !key.startsWith(StorageOptions.PREFIX)) {
        throw Refusal.invalidOption(
            "There is no setting 'spark.sql.catalog.%s.%s'. A directory catalog takes root, impl and storage.*."
                .formatted(catalog, key));
      }
    }
    return Optional.ofNullable(options.get("root"))
        .map(
            root ->
                new DirectoryRegistry(catalog, Location.parse(root), StorageOptions.of(options)));
  }

  /** This registry, for the several questions that finding one name takes. */
  default Registry forLookupOf(TableName typed) {
    return this;
  }

  /** The table that an entry points at. */
  default Optional<Snapshot> latest(Entry entry) {
    return Snapshot.findLatest(entry.table());
  }

  /** The places where a table of this name may be, the likeliest first. */
  Stream<Entry> candidates(TableName name);

  /** The names in a namespace, including those that point at no table. */
  List<String> names(List<String> namespace);

  /** The names in a namespace that point at a table, or that we may not look into. */
  default List<String> tables(List<String> namespace) {
    Set<String> tables = new ConcurrentSkipListSet<>();
    DriverPool.forEach(
        names(namespace),
        name -> {
          if (TableName.isValid(name) && mayBeTable(new TableName(namespace, name))) {
            tables.add(name);
          }
        });
    return List.copyOf(tables);
  }

  private boolean mayBeTable(TableName name) {
    try {
      return candidates(name).anyMatch(entry -> Snapshot.findLatest(entry.table()).isPresent());
    } catch (LanceException e) {
      if (e instanceof ManagedVersionsException || isDenial(e)) {
        return true;
      }
      throw e;
    }
  }

  private static boolean isDenial(LanceException failure) {
    return LanceException.isDenial(failure)
        || String.valueOf(failure.getCause())
            .matches("(?s).*(PermissionDenied|Unauthenticated|Permission denied).*");
  }

  /** Whether a table's data outlives its name. This may ask the store, unlike its entry. */
  default boolean isExternal(Entry entry) {
    return entry.external();
  }

  /**
   * The place for a new table. Racing creators get the same one, and the commit picks the winner.
   */
  Entry reserve(TableName name);

  /** Whether a name still points at the place that {@link #reserve} gave. */
  default boolean isReserved(Entry entry) {
    return candidates(entry.name())
        .anyMatch(now -> now.table().location().equals(entry.table().location()));
  }

  /** Returns false if the name is taken. */
  boolean addExternal(TableName name, TableRef table);

  /** Removes a name, and with it the data of a table that is not external. */
  void drop(Entry entry);

  /** Returns false if the new name is taken. */
  boolean rename(Entry entry, TableName to);

  List<String> namespaces(List<String> parent);

  Map<String, String> namespaceProperties(List<String> namespace);

  /** Returns false if it exists. */
  boolean createNamespace(List<String> namespace, Map<String, String> properties);

  /** Drops a namespace whose names, if it has any, point at no table. */
  void dropEmptyNamespace(List<String> namespace);

  /** The tables whose data goes with a namespace, at any depth. */
  default Stream<Snapshot> managedTables(List<String> namespace) {
    return Stream.concat(
        tables(namespace).stream()
            .flatMap(table -> candidates(new TableName(namespace, table)))
            .filter(entry -> !isExternal(entry))
            .flatMap(entry -> Snapshot.findLatest(entry.table()).stream()),
        namespaces(namespace).stream()
            .flatMap(child -> managedTables(TableName.append(namespace, child))));
  }

  /** Drops a namespace and all that is in it, which Lance's own cascade does not. */
  default void dropNamespace(List<String> namespace) {
    namespaces(namespace).forEach(child -> dropNamespace(TableName.append(namespace, child)));
    tables(namespace)
        .forEach(table -> candidates(new TableName(namespace, table)).toList().forEach(this::drop));
    dropEmptyNamespace(namespace);
  }
}
