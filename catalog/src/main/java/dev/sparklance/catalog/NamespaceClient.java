package dev.sparklance.catalog;

import dev.sparklance.engine.workaround.FileModes;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.storage.identity.Secrets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.errors.ConcurrentModificationException;
import org.lance.namespace.errors.InternalException;
import org.lance.namespace.errors.NamespaceAlreadyExistsException;
import org.lance.namespace.errors.NamespaceNotFoundException;
import org.lance.namespace.errors.TableAlreadyExistsException;
import org.lance.namespace.errors.TableNotFoundException;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DeregisterTableRequest;
import org.lance.namespace.model.DescribeNamespaceRequest;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DescribeTableResponse;
import org.lance.namespace.model.DropNamespaceRequest;
import org.lance.namespace.model.DropTableRequest;
import org.lance.namespace.model.ListNamespacesRequest;
import org.lance.namespace.model.ListNamespacesResponse;
import org.lance.namespace.model.ListTablesRequest;
import org.lance.namespace.model.ListTablesResponse;
import org.lance.namespace.model.RegisterTableRequest;
import org.lance.namespace.model.RenameTableRequest;
import org.lance.namespace.model.TableExistsRequest;

/** A Lance namespace, with its absences and clashes as results instead of exceptions. */
final class NamespaceClient {
  /** What a namespace says of a table. */
  record Description(
      Location location,
      Map<String, String> storage,
      Map<String, String> properties,
      boolean managesVersions) {}

  /** What became of a request to register a table. */
  enum Registration {
    DONE,
    NAME_TAKEN,
    /** The namespace takes no such location, or registers no tables. */
    REJECTED
  }

  /** Lance's errors, and the HTTP statuses of a server that lacks the call altogether. */
  private static final Pattern REJECTION =
      Pattern.compile("InvalidInputException|UnsupportedOperationException|status=(40[045]|501)");

  private final String catalog;
  private final String impl;

  /** They hold the credentials for a root on an object store, which may expire. */
  private final Supplier<Map<String, String>> settings;

  private NamespaceClient(String catalog, String impl, Supplier<Map<String, String>> settings) {
    this.catalog = catalog;
    this.impl = impl;
    this.settings = settings;
  }

  static NamespaceClient connect(String catalog, String impl, CaseInsensitiveStringMap options) {
    Map<String, String> properties = new HashMap<>(options.asCaseSensitiveMap());
    properties.keySet().removeIf("impl"::equalsIgnoreCase);
    if (impl.equalsIgnoreCase("rest")) {
      return connect(catalog, "rest", () -> properties);
    }
    // A namespace with a root reaches the store itself, and must do so as the tables do.
    String root = options.getOrDefault("root", "");
    if (Location.isObjectStore(root)) {
      properties.keySet().removeIf(key -> key.startsWith(StorageOptions.PREFIX));
      return connect(catalog, impl, properties, TableRef.atPath(root, StorageOptions.of(options)));
    }
    return connect(catalog, impl, () -> properties);
  }

  /** Connects to a namespace that is told how to reach the store that its root is on. */
  static NamespaceClient connect(
      String catalog, String impl, Map<String, String> properties, TableRef root) {
    return connect(
        catalog,
        impl,
        () -> {
          Map<String, String> settings = new HashMap<>(properties);
          root.storageMap()
              .forEach((key, value) -> settings.put(StorageOptions.PREFIX + key, value));
          return settings;
        });
  }

  static NamespaceClient connect(
      String catalog, String impl, Supplier<Map<String, String>> properties) {

    NamespaceClient client = new NamespaceClient(catalog, impl, properties);
    return client.call("connect", namespace -> client);
  }

  String catalog() {
    return catalog;
  }

  String impl() {
    return impl;
  }

  Map<String, String> settings() {
    return settings.get();
  }

  /** Whether this is Lance's directory namespace, rather than a server or a plug-in. */
  boolean isDirectory() {
    return impl.equals("dir");
  }

  /** Whether a directory namespace without a manifest has disowned a table. */
  boolean isDeregistered(TableName name) {
    return call(
        "find table " + name,
        namespace -> {
          try {
            namespace.tableExists(new TableExistsRequest().id(name.id()));
            return false;
          } catch (TableNotFoundException e) {
            return String.valueOf(e.getMessage()).contains("is deregistered");
          }
        });
  }

  Optional<Description> describe(TableName name) {
    return call("find table " + name, namespace -> describe(namespace, name));
  }

  private static Optional<Description> describe(LanceNamespace namespace, TableName name) {
    try {
      DescribeTableResponse table =
          namespace.describeTable(new DescribeTableRequest().id(name.id()).vendCredentials(true));
      return Optional.of(
          new Description(
              Location.ofUrl(table.getLocation()),
              Objects.requireNonNullElse(table.getStorageOptions(), Map.of()),
              Objects.requireNonNullElse(table.getProperties(), Map.of()),
              Boolean.TRUE.equals(table.getManagedVersioning())));
    } catch (TableNotFoundException | NamespaceNotFoundException e) {
      return Optional.empty();
    }
  }

  List<String> tables(List<String> id) {
    return allPages(
        token -> {
          ListTablesRequest request =
              new ListTablesRequest().id(id).includeDeclared(true).pageToken(token);
          ListTablesResponse page = call("list tables", namespace -> namespace.listTables(request));
          return new Page(page.getTables(), page.getPageToken());
        });
  }

  List<String> namespaces(List<String> id) {
    return allPages(
        token -> {
          ListNamespacesRequest request = new ListNamespacesRequest().id(id).pageToken(token);
          ListNamespacesResponse page =
              call("list namespaces", namespace -> namespace.listNamespaces(request));
          return new Page(page.getNamespaces(), page.getPageToken());
        });
  }

  boolean declare(TableName name, Map<String, String> properties) {
    return unlessTaken(
        "declare table " + name,
        namespace ->
            namespace.declareTable(new DeclareTableRequest().id(name.id()).properties(properties)));
  }

  Registration register(TableName name, String location, Map<String, String> properties) {
    RegisterTableRequest request =
        new RegisterTableRequest().id(name.id()).location(location).properties(properties);
    try {
      return unlessTaken("register table " + name, namespace -> namespace.registerTable(request))
          ? Registration.DONE
          : Registration.NAME_TAKEN;
    } catch (LanceException e) {
      if (REJECTION.matcher(String.valueOf(e.getCause())).find()) {
        return Registration.REJECTED;
      }
      throw e;
    }
  }

  boolean rename(TableName from, TableName to) {
    return unlessTaken(
        "rename table " + from,
        namespace ->
            namespace.renameTable(
                new RenameTableRequest()
                    .id(from.id())
                    .newNamespaceId(to.namespace())
                    .newTableName(to.table())));
  }

  void deregister(TableName name) {
    change(
        "deregister table " + name,
        namespace -> namespace.deregisterTable(new DeregisterTableRequest().id(name.id())));
  }

  void drop(TableName name) {
    try {
      change(
          "drop table " + name,
          namespace -> namespace.dropTable(new DropTableRequest().id(name.id())));
    } catch (LanceException e) {
      // The directory namespace drops the name, then complains if the directory is gone already.
      if (!(e.getCause() instanceof InternalException) || describe(name).isPresent()) {
        throw e;
      }
    }
  }

  Map<String, String> namespaceProperties(List<String> id) {
    return Objects.requireNonNullElse(
        call(
                "describe namespace " + String.join(".", id),
                namespace -> namespace.describeNamespace(new DescribeNamespaceRequest().id(id)))
            .getProperties(),
        Map.of());
  }

  boolean createNamespace(List<String> id, Map<String, String> properties) {
    return unlessTaken(
        "create namespace " + String.join(".", id),
        namespace ->
            namespace.createNamespace(new CreateNamespaceRequest().id(id).properties(properties)));
  }

  void dropNamespace(List<String> id) {
    change(
        "drop namespace " + String.join(".", id),
        namespace -> namespace.dropNamespace(new DropNamespaceRequest().id(id)));
  }

  private <T> T change(String action, Function<LanceNamespace, T> change) {
    T result = call(action, change);
    String root = settings().getOrDefault("root", "");
    if (isDirectory() && root.startsWith("/")) {
      FileModes.followUmask(Location.parse("file:" + root), List.of("__manifest"));
    }
    return result;
  }

  private <T> T call(String action, Function<LanceNamespace, T> call) {
    Map<String, String> current = settings();
    try {
      return SharedNamespaces.call(impl, current, call);
    } catch (RuntimeException e) {
      throw LanceException.explain(
          "Lance catalog %s could not %s".formatted(catalog, action), Secrets.hiddenIn(e, current));
    }
  }

  private record Page(Set<String> names, @Nullable String nextToken) {}

  private interface Pages {
    Page after(@Nullable String token);
  }

  private static List<String> allPages(Pages pages) {
    Page page = pages.after(null);
    List<String> names = new ArrayList<>(page.names());
    while (page.nextToken() != null && !page.nextToken().isEmpty()) {
      page = pages.after(page.nextToken());
      names.addAll(page.names());
    }
    return names;
  }

  private boolean unlessTaken(String action, Consumer<LanceNamespace> create) {
    return change(action, namespace -> wins(() -> create.accept(namespace)));
  }

  private static boolean wins(Runnable create) {
    try {
      create.run();
      return true;
    } catch (TableAlreadyExistsException
        | NamespaceAlreadyExistsException
        | ConcurrentModificationException e) {
      return false;
    } catch (InternalException e) {
      // This is how the directory namespace reports a race for a name.
      if (String.valueOf(e.getMessage()).contains("found matching row")) {
        return false;
      }
      throw e;
    }
  }
}
