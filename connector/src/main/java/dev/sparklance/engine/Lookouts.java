package dev.sparklance.engine;

import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.format.Protobuf;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Session;
import org.lance.Version;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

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

  /**
   * lance-core cannot find a manifest in a file of which it reads the last 8 bytes. So a handle
   * with blocks of that size fails where it would rebase. Checking out the latest version does not
   * use blocks.
   */
  private static final int TOO_SMALL_TO_REBASE = 8;

  private record Lookout(Dataset dataset, boolean canRebase) {}

  /** Those that nobody uses, the one left last at the end. */
  private static final Map<Key, Lookout> IDLE = new LinkedHashMap<>();

  private Lookouts() {}

  /** Nothing if there is no table. */
  public static <T> Optional<T> visit(
      TableRef table, String action, Snapshot.DatasetCall<T> visit) {
    Optional<Lookout> latest =
        take(table)
            .filter(kept -> catchUp(table, kept))
            .or(() -> open(table, OptionalLong.empty()).map(opened -> new Lookout(opened, true)));
    try {
      return latest.map(lookout -> table.call(action, () -> visit.apply(lookout.dataset())));
    } finally {
      latest.ifPresent(lookout -> leave(table, lookout));
    }
  }

  /** Takes over the version that a commit has made, which then need not be read. */
  public static void keep(TableRef table, Dataset committed) {
    leave(table, new Lookout(committed, true));
  }

  /**
   * Runs a commit that can only make the version after {@code parent}. The caller has just seen
   * that version as the latest, and so that the table was not dropped.
   */
  public static void commitOn(Snapshot parent, UnaryOperator<Dataset> commit) {
    TableRef table = parent.table();
    Optional<Lookout> kept = take(table);
    kept.filter(Lookout::canRebase).ifPresent(unsuited -> leave(table, unsuited));
    Lookout latest =
        kept.filter(lookout -> !lookout.canRebase())
            .or(() -> unableToRebase(table))
            // Another thread may have left one that is behind.
            .filter(
                lookout ->
                    identify(table, lookout.dataset()).isSameVersion(parent)
                        || catchUp(table, lookout))
            .orElseThrow(() -> new VersionGoneException(parent));
    try {
      if (!identify(table, latest.dataset()).isSameVersion(parent)) {
        throw new ConflictException(table, "a concurrent commit");
      }
      Lookout committed = new Lookout(commit.apply(latest.dataset()), false);
      latest.dataset().close();
      latest = committed;
    } finally {
      leave(table, latest);
    }
  }

  static Optional<Snapshot> latest(TableRef table) {
    return visit(table, "read", latest -> identify(table, latest));
  }

  static Optional<Snapshot> find(TableRef table, long version) {
    try (Dataset dataset = open(table, OptionalLong.of(version)).orElse(null)) {
      return dataset == null ? Optional.empty() : Optional.of(identify(table, dataset));
    }
  }

  private static Optional<Lookout> take(TableRef table) {
    synchronized (IDLE) {
      return table.location().isLocal()
          ? Optional.empty()
          : Optional.ofNullable(IDLE.remove(new Key(table)));
    }
  }

  private static void leave(TableRef table, Lookout latest) {
    if (table.location().isLocal()) {
      latest.dataset().close();
      return;
    }
    synchronized (IDLE) {
      Optional.ofNullable(IDLE.put(new Key(table), latest)).ifPresent(old -> old.dataset().close());
      if (IDLE.size() > MOST_KEPT) {
        Objects.requireNonNull(IDLE.remove(IDLE.keySet().iterator().next())).dataset().close();
      }
    }
  }

  /** Returns false, with the handle closed, if the table is gone. */
  private static boolean catchUp(TableRef table, Lookout lookout) {
    try {
      lookout.dataset().checkoutLatest();
      return true;
    } catch (Exception e) {
      lookout.dataset().close();
      if (String.valueOf(e.getMessage()).contains("Not found")) {
        return false;
      }
      throw table.failure("open", e);
    }
  }

  /** It could not read a manifest to open, so it is given a blank one. */
  private static Optional<Lookout> unableToRebase(TableRef table) {
    byte[] blank =
        Protobuf.with(UnknownFieldSet.getDefaultInstance(), Manifest.READER_FLAGS, 0).toByteArray();
    return Datasets.open(
            table,
            OptionalLong.empty(),
            new ReadOptions.Builder()
                .setSession(SESSION)
                .setBlockSize(TOO_SMALL_TO_REBASE)
                .setSerializedManifest(Native.direct(blank)))
        .map(opened -> new Lookout(opened, false));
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
