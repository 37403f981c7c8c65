package dev.sparklance.catalog;

import dev.sparklance.engine.Location;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.TableRef;
import dev.sparklance.option.StorageOptions;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;

/**
 * Names kept in a directory, as Lance's directory namespace keeps them. A table in the default
 * namespace is {@code <root>/<name>.lance}; all else is listed in the table {@code __manifest}. The
 * two are reached separately, since the combined mode cannot drop or describe all it lists.
 */
final class DirectoryRegistry implements Registry {
  private final String catalog;
  private final TableRef root;

  DirectoryRegistry(String catalog, TableRef root) {
    this.catalog = catalog;
    this.root = root;
  }

  @Override
  public Stream<Entry> candidates(TableName name) {
    // The manifest comes first: it alone knows that a directory was named by LOCATION.
    return Stream.concat(
        existingManifest().stream().flatMap(manifest -> manifest.candidates(name)),
        name.namespace().isEmpty() ? Stream.of(inRoot(name)) : Stream.empty());
  }

  @Override
  public List<String> names(List<String> namespace) {
    Set<String> names =
        new TreeSet<>(
            existingManifest().map(manifest -> manifest.names(namespace)).orElse(List.of()));
    if (namespace.isEmpty()
        && (!root.location().isLocal() || Files.isDirectory(root.location().localPath()))) {
      names.addAll(client("manifest_enabled").tables(namespace));
    }
    return List.copyOf(names);
  }

  @Override
  public Entry reserve(TableName name) {
    if (!name.namespace().isEmpty()) {
      return manifest().reserve(name);
    }
    existingManifest().ifPresent(manifest -> manifest.release(name));
    return inRoot(name);
  }

  @Override
  public boolean addExternal(TableName name, Location location) {
    return manifest().addExternal(name, location);
  }

  @Override
  public void drop(Entry entry) {
    if (!entry.external()) {
      TableDirectory.drop(entry.table());
    }
    existingManifest()
        .filter(manifest -> manifest.candidates(entry.name()).anyMatch(entry::equals))
        .ifPresent(manifest -> manifest.drop(entry));
  }

  @Override
  public boolean rename(Entry entry, TableName to) {
    if (entry.external()) {
      return manifest().rename(entry, to);
    }
    Location from = entry.table().location();
    existingManifest().ifPresent(manifest -> manifest.release(to));
    if (!entry.name().namespace().isEmpty() && !to.namespace().isEmpty()) {
      boolean added =
          manifest()
              .client()
              .register(to, from.path().substring(root.location().child("x").path().length() - 1));
      if (added) {
        manifest().client().deregister(entry.name());
      }
      return added;
    }
    return move(entry, to);
  }

  @Override
  public List<String> namespaces(List<String> parent) {
    return existingManifest().map(manifest -> manifest.namespaces(parent)).orElse(List.of());
  }

  @Override
  public Map<String, String> namespaceProperties(List<String> namespace) {
    return namespace.isEmpty()
        ? Map.of(SupportsNamespaces.PROP_LOCATION, root.location().toString())
        : manifest().namespaceProperties(namespace);
  }

  @Override
  public boolean createNamespace(List<String> namespace, Map<String, String> properties) {
    return manifest().createNamespace(namespace, properties);
  }

  @Override
  public void dropEmptyNamespace(List<String> namespace) {
    manifest().dropEmptyNamespace(namespace);
  }

  /** In the default namespace the directory is the name, so it has to move. */
  private boolean move(Entry entry, TableName to) {
    TableRef from = entry.table();
    if (!from.location().isLocal()) {
      throw from.refusal(
          "in the default namespace a table's name is its directory, which an object store cannot"
              + " rename. Copy it with CREATE TABLE AS.");
    }
    if (Files.exists(from.location().child("tree").localPath())) {
      throw from.refusal(
          "its branches refer to its directory, which a rename would move. Drop them first.");
    }
    String directory =
        to.namespace().isEmpty()
            ? to.table() + ".lance"
            : UUID.randomUUID().toString().substring(0, 8) + "_" + String.join("$", to.id());
    TableRef target =
        TableRef.resolve(catalog + "." + to, root.location().child(directory), root.storage());
    TableDirectory.requireVacant(target);
    TableDirectory.removeIfEmpty(target);
    if (!to.namespace().isEmpty() && !manifest().client().register(to, directory)) {
      return false;
    }
    from.call(
        "rename",
        () ->
            Files.move(
                from.location().localPath(),
                target.location().localPath(),
                StandardCopyOption.ATOMIC_MOVE));
    existingManifest().ifPresent(manifest -> manifest.release(entry.name()));
    return true;
  }

  private Entry inRoot(TableName name) {
    return new Entry(
        name,
        TableRef.resolve(
            catalog + "." + name, root.location().child(name.table() + ".lance"), root.storage()),
        false);
  }

  /** Connecting creates the manifest, which a mere look must not do. */
  private Optional<NamespaceRegistry> existingManifest() {
    return Snapshot.findLatest(
            new TableRef(
                catalog + ".__manifest", root.location().child("__manifest"), root.storage()))
        .map(exists -> manifest());
  }

  private NamespaceRegistry manifest() {
    return new NamespaceRegistry(catalog, client("dir_listing_enabled"), root.storage());
  }

  private NamespaceClient client(String disabledMode) {
    Map<String, String> properties =
        new HashMap<>(Map.of("root", root.location().uri(), disabledMode, "false"));
    root.storageMap().forEach((key, value) -> properties.put(StorageOptions.PREFIX + key, value));
    return NamespaceClient.connect(catalog, "dir", properties);
  }
}
