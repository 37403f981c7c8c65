package dev.sparklance.statistics;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.statistics.StatisticsTable;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.FileStatistics;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.LRUMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Each data file's statistics: stored in its table's folder, and kept in this JVM once read.
 * Nothing depends on them, so a store that fails is logged and passed over.
 */
public final class StatisticsStore {

  private static final Logger LOG = LoggerFactory.getLogger(StatisticsStore.class);
  private static final int MOST_TABLES = 64;

  /** Softly held, since a large table's take many megabytes and can be read again. */
  private static final Map<Location, SoftReference<StatisticsStore>> KEPT =
      new LRUMap<>(MOST_TABLES);

  private Map<String, List<StatisticsTable.Entry>> parts = Map.of();
  private Map<String, FileStatistics> byFile = new HashMap<>();

  private StatisticsStore() {}

  /** Records what the writers of these files found. Call it once a version names them. */
  public static void record(TableRef table, List<DataFragment> written) {
    List<StatisticsTable.Entry> entries =
        written.stream()
            .flatMap(fragment -> fragment.dataFiles().stream())
            .flatMap(
                file ->
                    Stream.ofNullable(file.statistics())
                        .filter(found -> found.message().length > 0)
                        .map(found -> new StatisticsTable.Entry(file.name(), found)))
            .toList();
    recordOrWarn(table, entries);
  }

  /**
   * Records what a version's table knows of its own files in a table that now has copies of them.
   */
  public static void copy(Snapshot from, TableRef to) {
    recordOrWarn(to, entriesOf(from));
  }

  /** Starts the table's statistics anew, so that nothing is left of any file but this version's. */
  public static void rewrite(Snapshot latest) {
    List<StatisticsTable.Entry> kept = entriesOf(latest);
    new StatisticsTable(latest.table()).drop();
    forget(latest.table().location());
    recordOrWarn(latest.table(), kept);
  }

  private static List<StatisticsTable.Entry> entriesOf(Snapshot version) {
    List<String> files =
        version.fragments().stream()
            .flatMap(fragment -> fragment.ownFileSizes().keySet().stream())
            .toList();
    return find(version.table(), files).entrySet().stream()
        .map(file -> new StatisticsTable.Entry(file.getKey(), file.getValue()))
        .toList();
  }

  private static void recordOrWarn(TableRef table, List<StatisticsTable.Entry> entries) {
    try {
      add(table, entries);
      // These are all that is known of the files, so the next query need not ask storage.
      storeOf(table).include(entries);
    } catch (RuntimeException e) {
      LOG.warn("{} Queries will read those files until you run ANALYZE TABLE.", e.getMessage());
    }
  }

  public static void add(TableRef table, List<StatisticsTable.Entry> entries) {
    if (!entries.isEmpty()) {
      new StatisticsTable(table).append(entries);

      TableStatistics.forget(table.location());
    }
  }

  /** Drops what is recorded of the files that a cleanup has deleted. */
  public static void cleanUp(Snapshot latest) {
    try {
      new StatisticsTable(latest.table()).retain(latest);
    } catch (RuntimeException e) {
      LOG.warn("{}", e.getMessage());
    }
    forget(latest.table().location());
  }

  /** Makes this JVM read a table's statistics anew. */
  public static void forget(Location table) {
    synchronized (KEPT) {
      KEPT.remove(table);
    }
    TableStatistics.forget(table);
  }

  /** The statistics that a table has of some files. Storage is asked only if one is new to us. */
  static Map<String, FileStatistics> find(TableRef table, List<String> files) {
    return storeOf(table).lookUp(table, files);
  }

  private static StatisticsStore storeOf(TableRef table) {
    synchronized (KEPT) {
      StatisticsStore store =
          Optional.ofNullable(KEPT.get(table.location()))
              .map(SoftReference::get)
              .orElseGet(StatisticsStore::new);
      KEPT.put(table.location(), new SoftReference<>(store));
      return store;
    }
  }

  private synchronized void include(List<StatisticsTable.Entry> entries) {
    entries.forEach(entry -> byFile.merge(entry.file(), entry.statistics(), FileStatistics::plus));
  }

  private synchronized Map<String, FileStatistics> lookUp(TableRef table, List<String> files) {
    if (!byFile.keySet().containsAll(files)) {
      refresh(table);
    }
    Map<String, FileStatistics> found = new HashMap<>();
    files.forEach(file -> found.compute(file, (name, unused) -> byFile.get(name)));
    return found;
  }

  private void refresh(TableRef table) {
    try {
      Map<String, List<StatisticsTable.Entry>> now = new StatisticsTable(table).read(parts);
      if (!now.keySet().containsAll(parts.keySet())) {
        parts = Map.of();
        byFile = new HashMap<>();
      }
      now.forEach(
          (name, entries) -> {
            if (!parts.containsKey(name)) {
              include(entries);
            }
          });
      parts = now;
    } catch (RuntimeException e) {
      LOG.warn(
          "{} Delete its folder {} and run ANALYZE TABLE, if this lasts.",
          e.getMessage(),
          TableDirectory.STATISTICS);
    }
  }
}
