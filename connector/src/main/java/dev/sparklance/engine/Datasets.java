package dev.sparklance.engine;

import dev.sparklance.engine.format.ManifestFile;
import dev.sparklance.engine.workaround.InheritedIndexes;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.OpenDatasetBuilder;
import org.lance.ReadOptions;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * The versions that this JVM holds open. Each has a Lance session of its own: a shared one caches
 * row ids by fragment number and indexes by version number, and both repeat after a REPLACE.
 */
public final class Datasets {

  /**
   * lance-core fetches a file of this size at once, and joins ranges with such a gap. A store sends
   * it in a tenth of the time that it takes to answer.
   */
  private static final int STORE_BLOCK_BYTES = 256 << 10;

  private static final int MAX_IDLE = 24;
  private static final int MAX_IDLE_PER_TABLE = 2;
  private static final long INDEX_CACHE_BYTES = 512L << 20;
  private static final long METADATA_CACHE_BYTES = 128L << 20;

  private static final BufferAllocator ALLOCATOR = Native.allocator();

  /** In order of use, the most recent last. */
  private static final Map<Key, Open> OPEN = new LinkedHashMap<>(16, 0.75f, true);

  /** Tests lower this bound. */
  static volatile long maxIdleBytes = 1L << 30;

  /** A change to a manifest, which only this JVM sees. */
  public interface ManifestEdit {
    UnknownFieldSet apply(UnknownFieldSet manifest) throws IOException;
  }

  /** Those with other credentials get a dataset of their own. {@code storage} holds no secret. */
  private record Key(Location location, String storage, long version, Instant createdAt) {}

  private static final class Open {
    final Dataset dataset;
    final Map<Object, Object> facts = new ConcurrentHashMap<>();
    final Map<Object, Dataset> views = new ConcurrentHashMap<>();
    int leases;
    boolean mayHaveGrown;

    /** The size of the caches when a lease that could fill them last ended. */
    volatile long cachedBytes;

    Open(Dataset dataset) {
      this.dataset = dataset;
    }

    Stream<Dataset> datasets() {
      return Stream.concat(Stream.of(dataset), views.values().stream());
    }
  }

  /** Keeps a dataset open until it is closed. */
  public static final class Lease implements AutoCloseable {
    private final Open open;
    private boolean used;

    private Lease(Open open) {
      this.open = open;
      open.leases++;
    }

    public Dataset dataset() {
      used = true;
      return open.dataset;
    }

    /** Opens the version again, under an edited manifest and with caches of its own. */
    public Dataset view(Snapshot snapshot, Object key, ManifestEdit edit) {
      return view(snapshot, key, edit, STORE_BLOCK_BYTES);
    }

    /**
     * The same, for an object store from which each file of up to {@code blockBytes} is fetched
     * whole.
     */
    public Dataset view(Snapshot snapshot, Object key, ManifestEdit edit, int blockBytes) {
      used = true;
      return open.views.computeIfAbsent(key, unused -> openEdited(snapshot, edit, blockBytes));
    }

    @SuppressWarnings("unchecked")
    <T> T remember(Object key, Supplier<T> compute) {
      // Not computeIfAbsent, since one fact may need another.
      T known = (T) open.facts.get(key);
      if (known == null) {
        known = compute.get();
        open.facts.put(key, known);
      }
      return known;
    }

    @Override
    public void close() {
      synchronized (OPEN) {
        open.mayHaveGrown |= used;
        if (open.leases > 1 || !open.mayHaveGrown) {
          open.leases--;
          return;
        }
        open.mayHaveGrown = false;
      }
      // Measuring walks the caches, so only the last lease does it. This one keeps them open.
      open.cachedBytes = open.datasets().mapToLong(each -> each.session().sizeBytes()).sum();
      synchronized (OPEN) {
        if (--open.leases == 0) {
          evict();
        }
      }
    }
  }

  private Datasets() {}

  public static Lease lease(Snapshot snapshot) {
    TableRef table = snapshot.table();
    Key key =
        new Key(
            table.location(),
            table.storage().fingerprint(),
            snapshot.version(),
            snapshot.createdAt());
    synchronized (OPEN) {
      Open cached = OPEN.get(key);
      if (cached != null) {
        return new Lease(cached);
      }
    }
    Open opened = new Open(openShared(snapshot));
    synchronized (OPEN) {
      Open racer = OPEN.putIfAbsent(key, opened);
      if (racer != null) {
        opened.dataset.close();
      }
      Lease lease = new Lease(racer == null ? opened : racer);
      evict();
      return lease;
    }
  }

  /**
   * Opens a version for a caller that closes it, and so may change it. It shows no index if
   * lance-core would fail to find one.
   */
  public static Dataset openPrivate(Snapshot snapshot) {
    if (!InheritedIndexes.misplaced(snapshot.table(), snapshot.manifest()).isEmpty()) {
      return openEdited(snapshot, ManifestFile::withoutIndexes, STORE_BLOCK_BYTES);
    }
    return openPrivate(snapshot, new ReadOptions.Builder(), STORE_BLOCK_BYTES);
  }

  /** Opens a table under a manifest that it has no version for. The caller closes it. */
  public static Dataset openAs(TableRef table, UnknownFieldSet manifest) {
    return open(
            table,
            OptionalLong.empty(),
            new ReadOptions.Builder().setSerializedManifest(Native.direct(manifest.toByteArray())))
        .orElseThrow(() -> TableDirectory.notATable(table));
  }

  /** We have the manifest, so a store is asked for it again only for the indexes that it lists. */
  private static Dataset openShared(Snapshot snapshot) {
    return snapshot.table().location().isLocal() || !snapshot.manifest().indexes().isEmpty()
        ? openPrivate(snapshot)
        : openEdited(snapshot, manifest -> manifest, STORE_BLOCK_BYTES);
  }

  private static Dataset openEdited(Snapshot snapshot, ManifestEdit edit, int blockBytes) {
    byte[] manifest =
        snapshot.attempt("open", () -> edit.apply(snapshot.manifest().message()).toByteArray());
    return openPrivate(
        snapshot,
        new ReadOptions.Builder().setSerializedManifest(Native.direct(manifest)),
        blockBytes);
  }

  private static Dataset openPrivate(
      Snapshot snapshot, ReadOptions.Builder options, int blockBytes) {
    options
        .setIndexCacheSizeBytes(INDEX_CACHE_BYTES)
        .setMetadataCacheSizeBytes(METADATA_CACHE_BYTES);
    if (!snapshot.table().location().isLocal()) {
      options.setBlockSize(blockBytes);
    }

    Optional<Dataset> dataset =
        open(snapshot.table(), OptionalLong.of(snapshot.version()), options);
    if (dataset.isPresent() && createdAt(dataset.get()).equals(snapshot.createdAt())) {
      return dataset.get();
    }
    dataset.ifPresent(Dataset::close);
    throw new VersionGoneException(snapshot);
  }

  /** The bytes in the caches of the versions that nothing uses. */
  static long idleBytes() {
    synchronized (OPEN) {
      return OPEN.values().stream()
          .filter(open -> open.leases == 0)
          .mapToLong(open -> open.cachedBytes)
          .sum();
    }
  }

  private static void evict() {
    List<Map.Entry<Key, Open>> newestFirst = new ArrayList<>(OPEN.entrySet());
    Collections.reverse(newestFirst);
    Map<Location, Integer> keptOfTable = new HashMap<>();
    int kept = 0;
    long bytes = 0;
    for (Map.Entry<Key, Open> entry : newestFirst) {
      Open open = entry.getValue();
      if (open.leases > 0) {
        continue;
      }
      if (kept < MAX_IDLE
          && bytes + open.cachedBytes <= maxIdleBytes
          && keptOfTable.merge(entry.getKey().location(), 1, Integer::sum) <= MAX_IDLE_PER_TABLE) {
        kept++;
        bytes += open.cachedBytes;
      } else {
        OPEN.remove(entry.getKey());
        open.datasets().forEach(Dataset::close);
      }
    }
  }

  static Optional<Dataset> open(TableRef table, OptionalLong version, ReadOptions.Builder options) {
    version.ifPresent(options::setVersion);
    CredentialHook hook = new CredentialHook(table);
    ReadOptions built = options.setStorageOptions(hook.options()).build();
    try {
      OpenDatasetBuilder open = hook.attach(Dataset.open()).allocator(ALLOCATOR).readOptions(built);
      built.getSession().ifPresent(open::session);
      return Optional.of(open.build());

    } catch (Exception e) {
      if (String.valueOf(e.getMessage()).matches("(?s)Dataset at path .* was not found.*")
          || TableDirectory.isFile(table)) {
        return Optional.empty();
      }
      throw table.failure("open", e);
    }
  }

  private static Instant createdAt(Dataset dataset) {
    return dataset.getVersion().getDataTime().toInstant();
  }
}
