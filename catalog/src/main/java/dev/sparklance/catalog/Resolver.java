package dev.sparklance.catalog;

import dev.sparklance.LanceTable;
import dev.sparklance.StagingCatalog;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.engine.workaround.EncodedKeys;
import dev.sparklance.error.LanceException;
import dev.sparklance.error.Refusal;
import dev.sparklance.maintenance.Clones;
import dev.sparklance.metadata.MetadataTable;
import dev.sparklance.spark.QueryLocal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** Works out what an identifier means: a path, a named table, or something derived from either. */
final class Resolver {
  /** A table that exists. It has no entry if it was reached by its path. */
  record Found(Snapshot latest, Optional<Registry.Entry> entry) {}

  private static final String BRANCH_PREFIX = "branch_";

  private final String catalog;
  private final Optional<Registry> registry;
  private final StorageOptions storage;

  /** Found for the query being analyzed, and not yet loaded. */
  private final QueryLocal<Map<Identifier, Found>> foundEarly =
      new QueryLocal<>(ConcurrentHashMap::new);

  Resolver(String catalog, Optional<Registry> registry, StorageOptions storage) {
    this.catalog = catalog;
    this.registry = registry;
    this.storage = storage;
  }

  boolean hasNames() {
    return registry.isPresent();
  }

  Registry registry() {
    return registry.orElseThrow(
        () ->
            Refusal.unsupported(
                "Catalog %s holds only paths, as in %s.`/dir/table`. Set spark.sql.catalog.%s.root to give it names."
                    .formatted(catalog, catalog, catalog)));
  }

  /** Refuses a path that holds no table. The load that follows need not ask the store again. */
  void requirePath(Identifier path) {
    foundEarly
        .get()
        .put(
            path,
            find(path)
                .orElseThrow(
                    () -> TableDirectory.notATable(TableRef.atPath(path.name(), storage))));
  }

  Optional<Found> find(Identifier identifier) {
    if (isPath(identifier)) {
      return Optional.ofNullable(foundEarly.get().remove(identifier))
          .or(
              () ->
                  Snapshot.findLatest(TableRef.atPath(identifier.name(), storage))
                      .map(latest -> new Found(latest, Optional.empty())));
    }
    return TableName.isValid(identifier.name())
        ? new Resolver(
                catalog,
                registry.map(
                    names ->
                        names.forLookupOf(
                            new TableName(List.of(identifier.namespace()), identifier.name()))),
                storage)
            .findNamed(identifier)
        : Optional.empty();
  }

  private Optional<Found> findNamed(Identifier identifier) {
    return findNamespace(List.of(identifier.namespace())).stream()
        .flatMap(Resolver::withRoot)
        .flatMap(
            namespace ->
                findExactly(new TableName(namespace, identifier.name()))
                    .or(() -> findInAnyCase(namespace, identifier.name()))
                    .stream())
        .findFirst();
  }

  /** The tables that a namespace shows. */
  List<String> tables(String[] namespace) throws NoSuchNamespaceException {
    return withRoot(existing(namespace))
        .flatMap(each -> registry().tables(each).stream())
        .distinct()
        .sorted()
        .toList();
  }

  /** A real namespace named {@code default} also shows the root's tables, behind its own. */
  private static Stream<List<String>> withRoot(List<String> namespace) {
    return isDefault(namespace) ? Stream.of(namespace, List.of()) : Stream.of(namespace);
  }

  private static boolean isDefault(List<String> namespace) {
    return namespace.size() == 1 && namespace.get(0).equalsIgnoreCase(TableName.DEFAULT);
  }

  /** Whether a last part could name something of the table before it. */
  static boolean mayBeDerived(String name) {
    return MetadataTable.named(name).isPresent() || branchName(name).isPresent();
  }

  /** Whether this names a metadata table or a branch of a table that exists. */
  boolean isDerived(Identifier identifier) {
    return mayBeDerived(identifier.name())
        && findNamespace(List.of(identifier.namespace())).isEmpty()
        && parent(identifier).flatMap(this::findWithBranches).isPresent();
  }

  private Optional<Found> findWithBranches(Identifier identifier) {
    return find(identifier)
        .or(
            () ->
                branchName(identifier.name())
                    .flatMap(
                        name ->
                            parent(identifier)
                                .flatMap(this::find)
                                .map(
                                    owner ->
                                        new Found(
                                            Snapshot.latest(new Refs(owner.latest()).branch(name)),
                                            owner.entry()))));
  }

  private static Optional<String> branchName(String name) {
    return name.toLowerCase(Locale.ROOT).startsWith(BRANCH_PREFIX)
        ? Optional.of(name.substring(BRANCH_PREFIX.length()))
        : Optional.empty();
  }

  /** A real table wins its name over a metadata table. */
  Table load(Identifier identifier, UnaryOperator<LanceTable> travel) throws NoSuchTableException {
    Optional<LanceTable> table = findWithBranches(identifier).map(Resolver::open).map(travel);
    if (table.isPresent()) {
      return table.get();
    }
    if (isPath(identifier)) {
      TableDirectory.requireVacant(TableRef.atPath(identifier.name(), storage));
    }
    return MetadataTable.named(identifier.name())
        .flatMap(
            kind ->
                parent(identifier)
                    .flatMap(this::findWithBranches)
                    .map(Resolver::open)
                    .map(travel)
                    .map(owner -> owner.metadata(kind)))
        .orElseThrow(() -> new NoSuchTableException(identifier));
  }

  StagingCatalog.Placement place(
      Identifier identifier, Optional<Location> location, StagingCatalog.Expectation expected)
      throws NoSuchNamespaceException, TableAlreadyExistsException {
    refuseDerived(identifier, "created or replaced");
    Optional<Found> found = find(identifier);
    if (found.isPresent() && expected == StagingCatalog.Expectation.ABSENT) {
      throw new TableAlreadyExistsException(identifier);
    }
    if (found.isPresent() || isPath(identifier)) {
      TableRef table =
          found
              .map(each -> each.latest().table())
              .orElseGet(() -> TableRef.atPath(identifier.name(), storage));
      table.requireWritable();
      if (location.isPresent() && !location.get().equals(table.location())) {
        throw Refusal.invalidLocation(
            table,
            "it is at %s, and cannot be given the LOCATION %s. Drop it first."
                .formatted(table.location(), location.get()));
      }
      return new StagingCatalog.Placement(table, () -> {});
    }
    TableName name =
        new TableName(existing(identifier.namespace()), TableName.requireValid(identifier.name()));
    if (location.isEmpty()) {
      Registry.Entry reserved = registry().reserve(name);
      return new StagingCatalog.Placement(reserved.table(), () -> confirm(reserved));
    }
    TableRef table = TableRef.resolve(catalog + "." + name, location.get(), storage);
    return new StagingCatalog.Placement(
        table,
        () -> {
          if (!registry().addExternal(name, table)) {
            ExceptionUtils.<RuntimeException>rethrow(new TableAlreadyExistsException(identifier));
          }
          if (isGone(name.namespace())) {
            registry().drop(new Registry.Entry(name, table, true));
            throw lostName(table, "its namespace was dropped");
          }
        });
  }

  /** Until its table is written, a name looks like a failed CREATE's, and others may free it. */
  private void confirm(Registry.Entry created) {
    List<String> namespace = created.name().namespace();
    if (isGone(namespace)) {
      TableDirectory.drop(created.table());
      registry().candidates(created.name()).toList().forEach(registry()::drop);
      ExceptionUtils.<RuntimeException>rethrow(
          new NoSuchNamespaceException(
              Stream.concat(Stream.of(catalog), namespace.stream()).toArray(String[]::new)));
    }
    if (!registry().isReserved(created)) {
      throw lostName(created.table(), "another statement took or freed its name");
    }
  }

  private boolean isGone(List<String> namespace) {
    return !findNamespace(namespace).equals(Optional.of(namespace));
  }

  private static LanceException lostName(TableRef table, String why) {
    return new LanceException(
        "Lance table %s has no name, since %s meanwhile. Its data is at %s. Name it with CREATE TABLE and LOCATION."
            .formatted(table, why, table.location()),
        null);
  }

  boolean drop(Identifier identifier, boolean purge) {
    refuseDerived(identifier, "dropped");
    Optional<Found> found = find(identifier);
    if (found.isEmpty()) {
      return false;
    }
    TableRef table = found.get().latest().table();
    Optional<Registry.Entry> entry = found.get().entry();
    if (entry.isEmpty() && !purge) {
      throw Refusal.unsupported(table, "a path has no name to drop. Add PURGE to delete its data.");
    }
    table.requireWritable();
    boolean managed = entry.filter(named -> !registry().isExternal(named)).isPresent();
    Runnable releaseSource = () -> {};
    if (purge || managed) {
      Clones.requireNone(found.get().latest(), "dropped");
      releaseSource = Clones.release(found.get().latest());
    }
    if (purge && !managed) {
      TableDirectory.drop(table);
    }
    entry.ifPresent(named -> registry().drop(new Registry.Entry(named.name(), table, !managed)));
    releaseSource.run();
    return true;
  }

  void rename(Identifier from, Identifier typed)
      throws NoSuchTableException, TableAlreadyExistsException {
    refuseDerived(from, "renamed");
    Found found = find(from).orElseThrow(() -> new NoSuchTableException(from));
    Registry.Entry entry =
        found
            .entry()
            .orElseThrow(
                () ->
                    Refusal.unsupported(
                        found.latest().table(), "a path cannot be renamed. Move its directory."));
    entry.table().requireWritable();
    if (!registry().isExternal(entry)) {
      // Its directory may move, and branches and clones hold the path of its files.
      Clones.requireNone(found.latest(), "renamed");
      if (!new Refs(found.latest()).branches().isEmpty()) {
        throw Refusal.inUse(
            found.latest().table(), "it cannot be renamed while it has branches. Drop them first.");
      }
    }
    // Spark passes the new name as it was typed: with or without catalog and namespace.
    List<String> parts = List.of(typed.namespace());
    List<String> given =
        parts.size() > 1 && parts.get(0).equalsIgnoreCase(catalog)
            ? parts.subList(1, parts.size())
            : parts;
    List<String> namespace =
        given.isEmpty()
            ? entry.name().namespace()
            : findNamespace(given)
                .orElseGet(
                    () -> ExceptionUtils.rethrow(new NoSuchNamespaceException(typed.namespace())));
    TableName to = new TableName(namespace, TableName.requireValid(typed.name()));
    boolean taken =
        withRoot(namespace)
            .anyMatch(
                each ->
                    findExactly(new TableName(each, to.table())).isPresent()
                        || findInAnyCase(each, to.table())
                            .flatMap(Found::entry)
                            .filter(other -> !other.name().equals(entry.name()))
                            .isPresent());
    if (taken || !registry().rename(entry, to)) {
      throw new TableAlreadyExistsException(typed);
    }
    findExactly(to).ifPresent(moved -> Clones.follow(found.latest().table(), moved.latest()));
  }

  /** The root is the empty namespace, and also {@code default} unless a real one has that name. */
  Optional<List<String>> findNamespace(List<String> typed) {
    if (registry.isEmpty() || !typed.stream().allMatch(TableName::isValid)) {
      return Optional.empty();
    }
    Optional<List<String>> namespace = Optional.of(List.of());
    for (String part : typed) {
      namespace =
          namespace.flatMap(
              parent ->
                  TableName.match(part, registry().namespaces(parent))
                      .map(child -> TableName.append(parent, child)));
    }
    return namespace.or(() -> Optional.of(List.<String>of()).filter(root -> isDefault(typed)));
  }

  List<String> existing(String[] namespace) throws NoSuchNamespaceException {
    registry();
    return findNamespace(List.of(namespace))
        .orElseThrow(() -> new NoSuchNamespaceException(namespace));
  }

  /** Returns false if a concurrent statement created it first. */
  boolean createNamespace(List<String> typed, Map<String, String> properties) {
    List<String> typedParent = typed.subList(0, typed.size() - 1);
    List<String> parent =
        findNamespace(typedParent).filter(found -> found.size() == typedParent.size()).orElse(null);
    if (parent == null) {
      registry();
      throw Refusal.invalidArgument(
          "Namespace %s needs a parent that exists and is not 'default'. Create %s first."
              .formatted(String.join(".", typed), String.join(".", typedParent)));
    }
    return registry()
        .createNamespace(
            TableName.append(parent, TableName.requireValid(typed.get(typed.size() - 1))),
            properties);
  }

  private Optional<Found> findExactly(TableName name) {
    return registry()
        .candidates(name)
        .flatMap(
            entry -> {
              Optional<Snapshot> latest = registry().latest(entry);
              if (latest.isEmpty()) {
                EncodedKeys.requireNoOtherTable(entry.table());
              }
              return latest.map(table -> new Found(table, Optional.of(entry))).stream();
            })
        .findFirst();
  }

  private Optional<Found> findInAnyCase(List<String> namespace, String typed) {
    List<String> others =
        registry().names(namespace).stream()
            .filter(
                name ->
                    name.equalsIgnoreCase(typed)
                        && findExactly(new TableName(namespace, name)).isPresent())
            .toList();
    return TableName.match(typed, others)
        .flatMap(name -> findExactly(new TableName(namespace, name)));
  }

  private boolean isPath(Identifier identifier) {
    return identifier.namespace().length == 0
        ? registry.isEmpty() || identifier.name().contains("/")
        : isDefaultPath(identifier);
  }

  /** Spark puts the current namespace before a name of one part. */
  private static boolean isDefaultPath(Identifier identifier) {
    return List.of(identifier.namespace()).equals(List.of(TableName.DEFAULT))
        && identifier.name().matches("(\\w+:)?/.*");
  }

  private void refuseDerived(Identifier identifier, String verb) {
    if (isDerived(identifier)) {
      throw Refusal.invalidArgument(
          "%s.%s is part of another Lance table, and cannot be %s."
              .formatted(catalog, identifier, verb));
    }
  }

  private static Optional<Identifier> parent(Identifier identifier) {
    String[] parts = identifier.namespace();
    return parts.length == 0
        ? Optional.empty()
        : Optional.of(
            Identifier.of(Arrays.copyOf(parts, parts.length - 1), parts[parts.length - 1]));
  }

  private static LanceTable open(Found found) {
    boolean managed = found.entry().filter(entry -> !entry.external()).isPresent();
    return LanceTable.of(
        found.latest(),
        Map.of(),
        Map.of(
            managed ? TableCatalog.PROP_IS_MANAGED_LOCATION : TableCatalog.PROP_EXTERNAL, "true"));
  }
}
