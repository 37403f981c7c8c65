package dev.sparklance.engine.format;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.VersionGoneException;
import dev.sparklance.storage.Location;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The manifests that this JVM has decoded lately, so that each version is read once. */
public final class Manifests {
  private static final int MOST_KEPT = 256;
  private static final long MOST_KEPT_BYTES = 32 << 20;

  private record Key(Location table, long version, Instant createdAt) {}

  /** In order of use, the most recent last. */
  private static final Map<Key, Manifest> KEPT = new LinkedHashMap<>(16, 0.75f, true);

  private static long keptBytes;

  private Manifests() {}

  public static Manifest of(Snapshot snapshot) {
    Key key = new Key(snapshot.table().location(), snapshot.version(), snapshot.createdAt());
    synchronized (KEPT) {
      Manifest kept = KEPT.get(key);
      if (kept != null) {
        return kept;
      }
    }
    Manifest manifest =
        snapshot.attempt(
            "open", () -> new Manifest(ManifestFile.read(snapshot.table(), snapshot.version())));
    if (!manifest.metadata().createdAt().equals(snapshot.createdAt())) {
      throw new VersionGoneException(snapshot);
    }
    keep(key, manifest);
    return manifest;
  }

  /** The last two stay whatever their size, as a commit compares a version with the one before. */
  private static void keep(Key key, Manifest manifest) {
    synchronized (KEPT) {
      keptBytes += KEPT.putIfAbsent(key, manifest) == null ? manifest.fileBytes() : 0;
      Iterator<Manifest> oldestFirst = KEPT.values().iterator();
      while (KEPT.size() > MOST_KEPT || (keptBytes > MOST_KEPT_BYTES && KEPT.size() > 2)) {
        keptBytes -= oldestFirst.next().fileBytes();
        oldestFirst.remove();
      }
    }
  }
}
