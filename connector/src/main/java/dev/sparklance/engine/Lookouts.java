package dev.sparklance.engine;

import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Session;
import org.lance.Version;

/**
 * Handles on the latest versions of tables on object stores. One listing shows that such a handle
 * is still the latest, where a new one would also fetch the manifest, over a new connection.
 */
public final class Lookouts {
  private static final int MOST_KEPT = 16;

  private static final Session SESSION = Native.sessionWithoutCaches();

  /** {@code storage} holds no secret. */
  private record Key(Location location, String storage) {
    Key(TableRef table) {
      this(table.location(), table.storage().fingerprint());
    }
  }

  /** Those that nobody uses, the one left last at the end. */
  private static final Map<Key, Dataset> IDLE = new LinkedHashMap<>();

  private Lookouts() {}

  /** The latest version, for a caller that closes it or gives it to {@link #leave}. */
  public static Optional<Dataset> take(TableRef table) {
    Dataset kept;
    synchronized (IDLE) {
      kept = table.location().isLocal() ? null : IDLE.remove(new Key(table));
    }
    if (kept != null) {
      try {
        kept.checkoutLatest();
        return Optional.of(kept);
      } catch (Exception e) {
        kept.close();
        if (!String.valueOf(e.getMessage()).contains("Not found")) {
          throw table.failure("open", e);
        }
      }
    }
    return open(table, OptionalLong.empty());
  }

  public static void leave(TableRef table, Dataset latest) {
    if (table.location().isLocal()) {
      latest.close();
      return;
    }
    synchronized (IDLE) {
      Optional.ofNullable(IDLE.put(new Key(table), latest)).ifPresent(Dataset::close);
      if (IDLE.size() > MOST_KEPT) {
        Objects.requireNonNull(IDLE.remove(IDLE.keySet().iterator().next())).close();
      }
    }
  }

  static Optional<Snapshot> latest(TableRef table) {
    return take(table)
        .map(
            dataset -> {
              try {
                return identify(table, dataset);
              } finally {
                leave(table, dataset);
              }
            });
  }

  static Optional<Snapshot> find(TableRef table, long version) {
    try (Dataset dataset = open(table, OptionalLong.of(version)).orElse(null)) {
      return dataset == null ? Optional.empty() : Optional.of(identify(table, dataset));
    }
  }

  private static Optional<Dataset> open(TableRef table, OptionalLong version) {
    return Datasets.open(table, version, new ReadOptions.Builder().setSession(SESSION));
  }

  private static Snapshot identify(TableRef table, Dataset dataset) {
    return table.call(
        "read",
        () -> {
          Version version = dataset.getVersion();
          return new Snapshot(table, version.getId(), version.getDataTime().toInstant());
        });
  }
}
