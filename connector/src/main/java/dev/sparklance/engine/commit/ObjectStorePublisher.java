package dev.sparklance.engine.commit;

import dev.sparklance.engine.Native;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.errors.ConcurrentModificationException;
import org.lance.namespace.errors.TableAlreadyExistsException;
import org.lance.namespace.errors.TableNotFoundException;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DescribeTableVersionRequest;
import org.lance.namespace.model.TableVersion;
import org.slf4j.LoggerFactory;

/** Publishes on an object store with a conditional put, which Lance's directory namespace sends. */
final class ObjectStorePublisher implements Publisher {
  private static final List<String> ALIAS = List.of("_commit");

  private final TableRef table;

  ObjectStorePublisher(TableRef table) {
    this.table = table;
  }

  @Override
  public TableVersion publish(CreateTableVersionRequest staged) {
    staged.setId(ALIAS);
    for (int attempt = 1; ; attempt++) {
      try {
        return withNamespace(
            staged.getVersion() == 1,
            namespace -> namespace.createTableVersion(staged).getVersion());
      } catch (ConcurrentModificationException e) {
        if (!Backoff.beforeResending(table, staged.getVersion(), attempt)) {
          throw e;
        }
      }
    }
  }

  @Override
  public TableVersion locate(long version) {
    return withNamespace(
        false,
        namespace ->
            namespace
                .describeTableVersion(new DescribeTableVersionRequest().id(ALIAS).version(version))
                .getVersion());
  }

  private TableVersion withNamespace(
      boolean isNew, Function<DirectoryNamespace, TableVersion> call) {
    Map<String, String> properties = new HashMap<>();
    // The namespace appends "/_commit.lance" to its root. After '#', that is no part of the path.
    properties.put("root", table.location().uri() + "#");
    properties.put("manifest_enabled", "false");
    table.storageMap().forEach((key, value) -> properties.put(StorageOptions.PREFIX + key, value));
    try (DirectoryNamespace namespace = new DirectoryNamespace()) {
      namespace.initialize(properties, Native.allocator());
      if (isNew) {
        declare(namespace);
      }
      try {
        return call.apply(namespace);
      } catch (TableNotFoundException firstCommitHere) {
        declare(namespace);
        return call.apply(namespace);
      }
    }
  }

  @Override
  public boolean failureIsFinal() {
    return false;
  }

  private static void declare(DirectoryNamespace namespace) {
    try {
      namespace.declareTable(new DeclareTableRequest().id(ALIAS));
    } catch (TableAlreadyExistsException e) {
      LoggerFactory.getLogger(ObjectStorePublisher.class).debug("A racing writer declared it", e);
    }
  }
}
