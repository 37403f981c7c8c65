package dev.sparklance.catalog;

import dev.sparklance.engine.ExternalMark;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.workaround.EncodedKeys;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Names kept by a Lance namespace, such as a REST service. */
final class NamespaceRegistry implements Registry {
  private final String catalog;
  private final NamespaceClient client;
  private final StorageOptions storage;
  private final ExternalNames externalNames;

  NamespaceRegistry(String catalog, NamespaceClient client, StorageOptions storage) {
    this.catalog = catalog;
    this.client = client;
    this.storage = storage;
    this.externalNames = new ExternalNames(client);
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
    NamespaceClient.Description description =
        client
            .describe(name)
            .orElseThrow(
                () ->
                    new LanceException(
                        "Lance table %s.%s was %s, but its namespace does not know it. Run the statement again."
                            .formatted(catalog, name, declared ? "declared" : "taken"),
                        null));
    if (declared && description.managesVersions()) {
      client.deregister(name);
    }
    return entry(name, description);
  }

  @Override
  public boolean addExternal(TableName name, TableRef table) {
    release(name);
    return externalNames.add(name, table);
  }

  @Override
  public boolean isExternal(Entry entry) {
    return entry.external() || (!client.isDirectory() && ExternalMark.isOn(entry.table()));
  }

  @Override
  public void drop(Entry entry) {
    if (isExternal(entry)) {
      externalNames.remove(entry.name(), entry.table().location());
    } else {
      client.drop(entry.name());
    }
  }

  @Override
  public boolean rename(Entry entry, TableName to) {
    if (!isExternal(entry)) {
      release(to);
      return client.rename(entry.name(), to);
    }
    boolean added = addExternal(to, entry.table());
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
              EncodedKeys.requireNoOtherTable(entry.table());
              if (entry.external()) {
                externalNames.remove(name, entry.table().location());
              } else {
                client.deregister(name);
                restoreIfWritten(entry);
              }
            });
  }

  /** A CREATE may have committed, and found its name still there, since the look at its place. */
  private void restoreIfWritten(Entry released) {
    Location location = released.table().location();
    if (Snapshot.findLatest(released.table()).isEmpty()) {
      TableDirectory.removeIfEmpty(released.table());
    } else if (client.register(released.name(), location.url(), Map.of())
        == NamespaceClient.Registration.REJECTED) {
      client.register(
          released.name(), location.child("..").pathTo(location).orElseThrow(), Map.of());
    }
  }

  private Entry entry(TableName name, NamespaceClient.Description description) {
    if (description.managesVersions()) {
      throw new ManagedVersionsException(catalog, name);
    }
    Optional<Location> external = ExternalNames.place(description);
    // A directory namespace only hands back the options that it was given for its root's bucket.
    StorageOptions vended =
        client.isDirectory()
            ? StorageOptions.NONE
            : VendedCredentials.of(client, name, description);

    Location location = external.orElse(description.location());
    return new Entry(
        name,
        TableRef.resolve(catalog + "." + name, location, vended.over(storage)),
        external.isPresent());
  }
}
