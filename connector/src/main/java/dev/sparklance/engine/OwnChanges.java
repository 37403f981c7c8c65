package dev.sparklance.engine;

import dev.sparklance.storage.Location;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import org.apache.commons.collections4.map.LRUMap;

/**
 * What this JVM has lately done to tables, so that a query can tell whether the version that was
 * loaded for it will do.
 */
public final class OwnChanges {
  private static final int MOST_TABLES = 1024;
  private static final Duration FRESH = Duration.ofSeconds(1);

  private record Change(long version, long nanoTime) {}

  private static final Map<Location, Change> LAST =
      Collections.synchronizedMap(new LRUMap<>(MOST_TABLES));

  private OwnChanges() {}

  /** {@code version} may now exist. It is 0 for a table that is gone. */
  public static void note(Location table, long version) {
    LAST.put(table, new Change(version, System.nanoTime()));
  }

  /**
   * Whether a table on an object store was loaded a moment ago, and with all our own changes.
   * Asking again would cost a request.
   */
  public static boolean isFresh(Snapshot loaded, long loadedAtNanoTime) {
    Change last = LAST.get(loaded.table().location());
    return !loaded.table().location().isLocal()
        && System.nanoTime() - loadedAtNanoTime < FRESH.toNanos()
        && (last == null
            || (last.version() <= loaded.version() && last.nanoTime() - loadedAtNanoTime < 0));
  }
}
