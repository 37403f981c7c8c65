package dev.sparklance.catalog;

import dev.sparklance.engine.Native;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.collections4.map.LRUMap;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.errors.NamespaceNotFoundException;
import org.lance.namespace.model.NamespaceExistsRequest;
import org.slf4j.LoggerFactory;

/**
 * The connections to namespaces that were used last. Sessions come and go without closing their
 * catalogs, and each set of credentials needs a connection of its own.
 */
final class SharedNamespaces {
  private static final int MOST_KEPT = 32;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final Map<List<Object>, Connection> KEPT =
      Collections.synchronizedMap(new LRUMap<>(MOST_KEPT));

  /** Its namespace is closed once it is neither kept nor in a call. */
  private record Connection(LanceNamespace namespace) {}

  private SharedNamespaces() {}

  static <T> T call(String impl, Map<String, String> settings, Function<LanceNamespace, T> call) {
    List<Object> key = List.of(impl, settings);
    Connection connection = KEPT.get(key);
    if (connection == null) {
      connection = connect(impl, settings);
      KEPT.put(key, connection);
    }
    try {
      return call.apply(connection.namespace());
    } finally {
      Reference.reachabilityFence(connection);
    }
  }

  private static Connection connect(String impl, Map<String, String> settings) {
    LanceNamespace namespace = LanceNamespace.connect(impl, settings, Native.allocator());
    Connection connection = new Connection(namespace);
    CLEANER.register(connection, () -> close(namespace));
    if (impl.equals("dir") && !"false".equals(settings.get("manifest_enabled"))) {
      requireManifest(namespace);
    }
    return connection;
  }

  /**
   * If the store fails just as it connects, a directory namespace says for good that it is empty.
   */
  private static void requireManifest(LanceNamespace namespace) {
    try {
      namespace.namespaceExists(new NamespaceExistsRequest().id(List.of("default")));
    } catch (NamespaceNotFoundException e) {
      if (String.valueOf(e.getMessage()).contains("manifest mode")) {
        throw new IllegalStateException(
            "its __manifest could not be opened or created. Check the store and what the"
                + " credentials may do there, and try again.");
      }
    }
  }

  private static void close(LanceNamespace namespace) {
    try {
      if (namespace instanceof AutoCloseable open) {
        open.close();
      }
    } catch (Exception e) {
      LoggerFactory.getLogger(SharedNamespaces.class).debug("Could not close a namespace", e);
    }
  }
}
