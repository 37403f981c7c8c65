package dev.sparklance.catalog;

import dev.sparklance.engine.LanceException;
import dev.sparklance.engine.Location;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.TableRef;
import dev.sparklance.option.StorageOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Names kept by a Lance namespace, such as a REST service. */
final class NamespaceRegistry implements Registry {
  /** A namespace takes no location outside its root, so an external table's is a property. */
  private static final String EXTERNAL_LOCATION = "spark.external_location";

  private final String catalog;
  private final NamespaceClient client;
  private final StorageOptions storage;

  NamespaceRegistry(String catalog, NamespaceClient client, StorageOptions storage) {
    this.catalog = catalog;
    this.client = client;
    this.storage = storage;
  }

  NamespaceClient client() {
    return client;
  }

  @Override
  public Stream<Entry> candidates(TableName name) {
    return client.describe(name).map(description -> entry(name, description)).stream();
  }

  @Override
  public List<String> names(List<String> namespace) {
    return client.tables(namespace);
  }

  @Override
  public Entry reserve(TableName name) {
    if (candidates(name).anyMatch(Entry::external)) {
      release(name);
    }
    // Whether or not a racing creator declared it first, the description is the one to follow.
    boolean declared = candidates(name).findAny().isPresent() || client.declare(name, Map.of());
    return candidates(name)
        .findFirst()
        .orElseThrow(
            () ->
                new LanceException(
                    "Lance table %s.%s was %s, but its namespace does not know it. Run the statement again."
                        .formatted(catalog, name, declared ? "declared" : "taken"),
                    null));
  }

  @Override
  public boolean addExternal(TableName name, Location location) {
    release(name);
    return client.declare(name, Map.of(EXTERNAL_LOCATION, location.toString()));
  }

  @Override
  public void drop(Entry entry) {
    client.drop(entry.name());
  }

  @Override
  public boolean rename(Entry entry, TableName to) {
    if (!entry.external()) {
      release(to);
      return client.rename(entry.name(), to);
    }
    boolean added = addExternal(to, entry.table().location());
    if (added) {
      drop(entry);
    }
    return added;
  }

  @Override
  public List<String> namespaces(List<String> parent) {
    return client.namespaces(parent);
  }

  @Override
  public Map<String, String> namespaceProperties(List<String> namespace) {
    return namespace.isEmpty() ? Map.of() : client.namespaceProperties(namespace);
  }

  @Override
  public boolean createNamespace(List<String> namespace, Map<String, String> properties) {
    return client.createNamespace(namespace, properties);
  }

  @Override
  public void dropEmptyNamespace(List<String> namespace) {
    names(namespace).forEach(table -> release(new TableName(namespace, table)));
    client.dropNamespace(namespace);
  }

  /** Frees a name that points at no table, as after a failed CREATE. Foreign files there stay. */
  void release(TableName name) {
    candidates(name)
        .filter(entry -> Snapshot.findLatest(entry.table()).isEmpty())
        .forEach(
            entry -> {
              if (entry.external()) {
                client.drop(name);
              } else {
                client.deregister(name);
                TableDirectory.removeIfEmpty(entry.table());
              }
            });
  }

  private Entry entry(TableName name, NamespaceClient.Description description) {
    if (description.managesVersions()) {
      throw new LanceException(
          "Lance table %s.%s has its versions managed by its namespace, which this connector cannot follow."
              .formatted(catalog, name),
          null);
    }
    String external = description.properties().get(EXTERNAL_LOCATION);
    Map<String, String> vended = new HashMap<>();
    description.storage().forEach((key, value) -> vended.put(StorageOptions.PREFIX + key, value));
    Location location = external == null ? description.location() : Location.parse(external);
    return new Entry(
        name,
        TableRef.resolve(catalog + "." + name, location, StorageOptions.of(vended).over(storage)),
        external != null);
  }
}
