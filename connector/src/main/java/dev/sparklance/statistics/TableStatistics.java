package dev.sparklance.statistics;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.layout.BucketHash;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.Fields;
import dev.sparklance.storage.Location;
import dev.sparklance.table.ColumnStatistics;
import dev.sparklance.table.DataFile;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.FileStatistics;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * What statistics say of the fragments of one version. It reads them when it is first asked, and
 * its answers then stay the same.
 */
public final class TableStatistics {

  private static final int MOST_VERSIONS = 32;
  private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

  private record Key(Location table, long version, Instant createdAt) {}

  private static final Map<Key, SoftReference<TableStatistics>> KEPT = new LRUMap<>(MOST_VERSIONS);

  private final Snapshot snapshot;
  private final Map<FilterColumn, Map<Integer, Bounds>> bounds = new ConcurrentHashMap<>();
  private @Nullable Map<String, FileStatistics> byFile;

  /** When it is worth asking again for the statistics that were missing. */
  private volatile Instant expiry = Instant.MAX;

  private TableStatistics(Snapshot snapshot, @Nullable Map<String, FileStatistics> byFile) {
    this.snapshot = snapshot;
    this.byFile = byFile;
  }

  /** For a read, which an option can tell to do without them. */
  public static TableStatistics of(Snapshot snapshot, Options options) {
    return options.get(Settings.USE_STATISTICS)
        ? of(snapshot)
        : new TableStatistics(snapshot, Map.of());
  }

  public static TableStatistics of(Snapshot snapshot) {
    Key key = new Key(snapshot.table().location(), snapshot.version(), snapshot.createdAt());
    synchronized (KEPT) {
      TableStatistics kept =
          Optional.ofNullable(KEPT.get(key)).map(SoftReference::get).orElse(null);
      if (kept == null || kept.expiry.isBefore(Instant.now()) || !kept.snapshot.equals(snapshot)) {
        kept = new TableStatistics(snapshot, null);
        // Two versions of a table are enough to check a concurrent commit.
        KEPT.keySet()
            .removeIf(
                other ->
                    other.table().equals(key.table())
                        && Math.abs(other.version() - key.version()) > 1);
        KEPT.put(key, new SoftReference<>(kept));
      }
      return kept;
    }
  }

  /** For one fragment that no version has yet, from what its writer found. */
  static TableStatistics ofWritten(Snapshot base, DataFragment written) {
    Map<String, FileStatistics> byFile = new HashMap<>();
    written
        .dataFiles()
        .forEach(file -> byFile.compute(file.name(), (name, unused) -> file.statistics()));
    return new TableStatistics(base, byFile);
  }

  static void forget(Location table) {
    synchronized (KEPT) {
      KEPT.keySet().removeIf(key -> key.table().equals(table));
    }
  }

  /** The bounds of each column in a fragment of this version. */
  public Function<FilterColumn, Bounds> in(DataFragment fragment) {
    return column -> bounds(fragment, column);
  }

  public Bounds bounds(DataFragment fragment, FilterColumn column) {
    return bounds
        .computeIfAbsent(column, unused -> new ConcurrentHashMap<>())
        .computeIfAbsent(fragment.id(), unused -> find(fragment, column));
  }

  /**
   * Whether some two fragments have no value of a column in common, so that its values can skip
   * one.
   */
  public boolean separates(FilterColumn column) {
    List<Bounds> all =
        snapshot.fragments().stream().map(fragment -> bounds(fragment, column)).toList();
    Optional<Object> latestStart =
        all.stream().flatMap(each -> Stream.ofNullable(each.min())).max(column.order());
    Optional<Object> earliestEnd =
        all.stream().flatMap(each -> Stream.ofNullable(each.max())).min(column.order());
    return latestStart.isPresent()
        && earliestEnd.isPresent()
        && column.order().compare(earliestEnd.get(), latestStart.get()) < 0;
  }

  /** The bytes of the longest value of a string or a binary, if each of these fragments says. */
  public Optional<Long> longest(List<DataFragment> fragments, int fieldId) {
    long longest = 0;
    for (DataFragment fragment : fragments) {
      long bytes =
          ofFile(fragment, fieldId)
              .flatMap(file -> file.column(fieldId))
              .map(ColumnStatistics::longest)
              .orElse(ColumnStatistics.UNKNOWN_LENGTH);
      if (bytes == ColumnStatistics.UNKNOWN_LENGTH) {
        return Optional.empty();
      }
      longest = Math.max(longest, bytes);
    }
    return Optional.of(longest);
  }

  /** The statistics of the file that holds a field of a fragment. */
  public Optional<FileStatistics> ofFile(DataFragment fragment, int fieldId) {
    return fragment
        .fileOf(fieldId)
        .map(byFile()::get)
        .filter(file -> file.rows() == fragment.storedRows());
  }

  private Bounds find(DataFragment fragment, FilterColumn column) {
    if (!column.isStored() || !snapshot.capabilities().canReadParts()) {
      return Bounds.UNKNOWN;
    } else if (fragment.dataFileOf(column.fieldId()).isEmpty()) {
      // A fragment that is older than a column has no file for it. A packed struct's file lists no
      // fields.
      return column.path().size() == 1 ? Bounds.ofNulls(fragment.storedRows()) : Bounds.UNKNOWN;
    }
    FileStatistics file = ofFile(fragment, column.fieldId()).orElse(null);
    Field field =
        snapshot
            .schema()
            .find(column.path())
            .filter(found -> Fields.id(found) == column.fieldId())
            .orElse(null);
    if (file == null || field == null) {
      return Bounds.UNKNOWN;
    }
    Bounds range =
        file.column(column.fieldId())
            .map(stored -> new StoredBounds(field, column).of(stored, file.rows()))
            .orElse(Bounds.UNKNOWN);
    return file.bucket(column.fieldId())
        .map(
            bucket ->
                range.admitting(
                    value -> BucketHash.bucket(value, bucket.buckets()) == bucket.number()))
        .orElse(range);
  }

  private synchronized Map<String, FileStatistics> byFile() {
    if (byFile == null) {
      byFile = read();
    }
    return byFile;
  }

  /** A clone or a branch also has those of the tables that hold its older files. */
  private Map<String, FileStatistics> read() {
    List<DataFile> files =
        snapshot.fragments().stream().flatMap(fragment -> fragment.dataFiles().stream()).toList();
    Map<String, FileStatistics> found =
        StatisticsStore.find(snapshot.table(), files.stream().map(DataFile::name).toList());
    for (int base : snapshot.manifest().sources().keySet()) {
      List<String> held =
          files.stream()
              .filter(file -> Objects.equals(file.baseId(), base))
              .map(DataFile::name)
              .toList();
      snapshot
          .manifest()
          .source(snapshot.table(), base)
          .ifPresent(
              source ->
                  StatisticsStore.find(source, held)
                      .forEach((file, more) -> found.merge(file, more, FileStatistics::plus)));
    }
    if (found.size() < files.size()) {
      // A writer records them just after its commit, so a young version is asked about again soon.
      Duration age = Duration.between(snapshot.createdAt(), Instant.now());
      expiry =
          Instant.now().plus(ObjectUtils.min(LONGEST_WAIT, ObjectUtils.max(SHORTEST_WAIT, age)));
    }
    return found;
  }
}
