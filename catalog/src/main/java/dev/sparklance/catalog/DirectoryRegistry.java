package dev.sparklance.catalog;

import dev.sparklance.catalog.NamespaceClient.Registration;
import dev.sparklance.commit.DriverPool;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.VersionStore;
import dev.sparklance.engine.directory.StoreFiles;
import dev.sparklance.engine.workaround.EncodedKeys;
import dev.sparklance.error.Refusal;
import dev.sparklance.maintenance.DirectoryMove;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Names kept in a directory, as Lance's directory namespace keeps them. A table in the default
 * namespace is {@code <root>/<name>.lance}; all else is listed in the table {@code __manifest}. The
 * two are reached separately, since the combined mode cannot drop or describe all it lists.
 */
final class DirectoryRegistry implements Registry {
  private static final String SUFFIX = ".lance";

  private final String catalog;
  private final Location root;
  private final StorageOptions storage;

  /**
   * What the store has said for one lookup, by question. Null for a registry that asks each time.
   */
  private final @Nullable Map<Object, Object> answers;

  DirectoryRegistry(String catalog, Location root, StorageOptions storage) {
    this(catalog, root, storage, null);
  }

  private DirectoryRegistry(
      String catalog,
      Location root,
      StorageOptions storage,
      @Nullable Map<Object, Object> answers) {
    this.answers = answers;

    this.catalog = catalog;
    this.root = root;
    this.storage = storage;
  }

  @Override
  public DirectoryRegistry forLookupOf(TableName typed) {

    DirectoryRegistry lookup =
        new DirectoryRegistry(catalog, root, storage, new ConcurrentHashMap<>());
    if (!root.isLocal()
        && List.of(List.of(), List.of(TableName.DEFAULT)).contains(typed.namespace())) {
      // One after another, these would take most of a small query's time.
      TableName name = new TableName(List.of(), typed.table());
      DriverPool.forEach(
          List.<Runnable>of(
              lookup::latestManifest,
              () -> lookup.isDeregistered(name),
              () -> lookup.latest(inRoot(name))),
          Runnable::run);
    }
    return lookup;
  }

  @Override
  public Optional<Snapshot> latest(Entry entry) {
    return ask(entry.table(), () -> Snapshot.findLatest(entry.table()));
  }

  @Override
  public Stream<Entry> candidates(TableName name) {
    Optional<Snapshot> listed = latestManifest();
    // The manifest comes first: it alone knows that a directory was named by LOCATION.
    return Stream.concat(
            listed.stream().flatMap(exists -> manifest().candidates(name)),
            Stream.of(name)
                .filter(each -> each.namespace().isEmpty() && !isDeregistered(each))
                .map(this::inRoot))
        .map(entry -> guardVersions(entry, listed));
  }

  @Override
  public List<String> names(List<String> namespace) {
    Set<String> names =
        new TreeSet<>(
            existingManifest().map(manifest -> manifest.names(namespace)).orElse(List.of()));
    if (namespace.isEmpty() && (!root.isLocal() || Files.isDirectory(root.localPath()))) {
      listRoot()
          .orElseGet(() -> client("manifest_enabled").tables(namespace))
          .forEach(name -> names.add(root.isLocal() ? name : EncodedKeys.decode(name)));
    }
    return List.copyOf(names);
  }

  /** Lance's own listing asks a store about each table in turn, which Hadoop's does not. */
  private Optional<List<String>> listRoot() {
    TableRef folder = TableRef.resolve(catalog, root, storage);
    try (StoreFiles files = StoreFiles.open(folder).orElse(null)) {
      return files == null
          ? Optional.empty()
          : Optional.of(
              files.names("").stream()
                  .filter(name -> name.endsWith(SUFFIX))
                  .map(name -> name.substring(0, name.length() - SUFFIX.length()))
                  .toList());
    } catch (IOException e) {
      // lance-core's own request will say whether the store is at fault.
      LoggerFactory.getLogger(DirectoryRegistry.class)
          .warn("Could not list {}", root, folder.storage().hiddenIn(e));
      return Optional.empty();
    }
  }

  @Override
  public Entry reserve(TableName name) {
    DirectoryRegistry now = forLookupOf(name);
    guardVersions(inRoot(name), now.latestManifest()).table().requireWritable();
    if (!name.namespace().isEmpty()) {
      return manifest().reserve(name);
    }
    now.refuseDeregistered(name);
    now.existingManifest().ifPresent(manifest -> manifest.release(name));
    return inRoot(name);
  }

  @Override
  public boolean isReserved(Entry entry) {
    return entry.name().namespace().isEmpty() || manifest().isReserved(entry);
  }

  @Override
  public boolean addExternal(TableName name, TableRef table) {
    return manifest().addExternal(name, table);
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
    existingManifest().ifPresent(manifest -> manifest.release(to));
    if (!entry.name().namespace().isEmpty() && !to.namespace().isEmpty()) {
      boolean added = register(to, root.pathTo(entry.table().location()).orElseThrow());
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
        ? Map.of(SupportsNamespaces.PROP_LOCATION, root.toString())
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
    if (from.location().isLocal() && Files.exists(from.location().child("tree").localPath())) {
      throw Refusal.inUse(
          from, "its branches refer to its directory, which a rename would move. Drop them first.");
    }

    String directory =
        to.namespace().isEmpty()
            ? to.table() + SUFFIX
            : UUID.randomUUID().toString().substring(0, 8) + "_" + String.join("$", to.id());
    TableRef target = TableRef.resolve(catalog + "." + to, root.child(directory), storage);
    if (to.namespace().isEmpty()) {
      refuseDeregistered(to);
    }
    TableDirectory.requireVacant(target);
    TableDirectory.removeIfEmpty(target);
    if (!DirectoryMove.run(
        from, target, () -> to.namespace().isEmpty() || register(to, directory))) {
      return false;
    }

    existingManifest().ifPresent(manifest -> manifest.release(entry.name()));
    return true;
  }

  private boolean register(TableName name, String directory) {
    Registration outcome = manifest().client().register(name, directory, Map.of());
    if (outcome == Registration.REJECTED) {
      throw Refusal.unsupported(
          inRoot(name).table(),
          "a directory namespace cannot list the directory '%s'. Choose names without '..'."
              .formatted(directory));
    }
    return outcome == Registration.DONE;
  }

  private Entry inRoot(TableName name) {
    return new Entry(
        name,
        TableRef.resolve(catalog + "." + name, root.child(name.table() + SUFFIX), storage),
        false);
  }

  private boolean isDeregistered(TableName name) {
    return root.isLocal()
        ? Files.exists(
            root.child(name.table() + SUFFIX).child(TableDirectory.DEREGISTERED).localPath())
        : ask(name, () -> client("manifest_enabled").isDeregistered(name));
  }

  private void refuseDeregistered(TableName name) {
    if (isDeregistered(name)) {
      TableRef table = inRoot(name).table();
      throw Refusal.alreadyExists(
          table,
          "%s holds a deregistered table. Choose another name, or delete the file %s there to have that table back."
              .formatted(table.location(), TableDirectory.DEREGISTERED));
    }
  }

  /** Makes a table read-only if the namespace keeps a record of its versions. */
  private static Entry guardVersions(Entry entry, Optional<Snapshot> manifest) {
    if (entry.external() || manifest.filter(VersionStore::isIn).isEmpty()) {
      return entry;
    }
    String why =
        "its namespace records every version (%s), which this connector cannot do, so other clients would miss the change. Write to it with a client that can."
            .formatted(VersionStore.SETTING);
    return new Entry(entry.name(), entry.table().readOnly(why), false);
  }

  private Optional<Snapshot> latestManifest() {
    return ask(
        root,
        () ->
            Snapshot.findLatest(
                TableRef.resolve(catalog + ".__manifest", root.child("__manifest"), storage)));
  }

  @SuppressWarnings("unchecked")
  private <T> T ask(Object question, Supplier<T> store) {
    if (answers == null) {
      return store.get();
    }
    // Not computeIfAbsent, which could make one question wait for another.
    T answer = (T) answers.get(question);
    if (answer == null) {
      answer = store.get();
      answers.put(question, answer);
    }
    return answer;
  }

  /** Connecting creates the manifest, which a mere look must not do. */
  private Optional<NamespaceRegistry> existingManifest() {
    return latestManifest().map(exists -> manifest());
  }

  private NamespaceRegistry manifest() {
    return new NamespaceRegistry(catalog, client("dir_listing_enabled"), storage);
  }

  private NamespaceClient client(String disabledMode) {
    return NamespaceClient.connect(
        catalog,
        "dir",
        Map.of("root", root.uri(), disabledMode, "false"),
        TableRef.resolve(catalog, root, storage));
  }
}
