package dev.sparklance.maintenance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.TableState;
import dev.sparklance.statistics.FragmentPlaces;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.LoggerFactory;

/** Merges small fragments after a write, for the setting {@code auto_compact}. */
public final class AutoCompaction {
  /** A scan spends about as long on this many fragments as Spark does on a task. */
  private static final int LEAST_FRAGMENTS = 16;

  /** Together they then fill at most two files, which bounds the time that a write waits. */
  private static final double SMALL_FILL = 1.0 / 8;

  /**
   * A fragment is merged again only with at least half as many rows, so that a row is not rewritten
   * often.
   */
  private static final int MOST_OUTWEIGHING = 2;

  private static final int COMMIT_ATTEMPTS = 3;

  private AutoCompaction() {}

  /**
   * {@code written} is the table as a write that has been committed found it. Its failure is only
   * logged.
   */
  public static void after(TableState written) {
    if (!written.options().get(Settings.AUTO_COMPACT)) {
      return;
    }
    TableRef table = written.snapshot().table();
    try {
      Snapshot latest = Snapshot.latest(table);
      Options options =
          Options.of(Map.of())
              .withTable(latest.properties())
              .with(Settings.COMMIT_MAX_ATTEMPTS, COMMIT_ATTEMPTS);
      List<DataFragment> due =
          latest.capabilities().canMaintain() ? due(latest, options) : List.of();
      if (!due.isEmpty()) {
        Compaction.run(latest, due, options);
      }
    } catch (Exception e) {
      // Spark throws its checked exceptions without declaring them.
      if (ExceptionUtils.indexOfType(e, InterruptedException.class) >= 0) {
        Thread.currentThread().interrupt();
      }
      LoggerFactory.getLogger(AutoCompaction.class)
          .warn(
              "The write to Lance table {} was committed, but its small files were not merged.",
              table,
              e);
    }
  }

  /** Moved rows would leave their indexes, so it takes only fragments that are in none. */
  private static List<DataFragment> due(Snapshot latest, Options options) {
    if (latest.fragments().size() < LEAST_FRAGMENTS) {
      return List.of();
    }
    RoaringBitmap indexed = new RoaringBitmap();
    latest.manifest().indexes().forEach(index -> indexed.or(index.fragmentIds()));
    CompactionPlanner planner = new CompactionPlanner(latest, options);
    FragmentPlaces places = new FragmentPlaces(latest, latest.layout());
    Map<PartitionKey, List<DataFragment>> small = new HashMap<>();
    for (DataFragment fragment : latest.fragments()) {
      if (planner.fill(fragment) < SMALL_FILL && !indexed.contains(fragment.id())) {
        places
            .keyOf(fragment)
            .ifPresent(
                key -> small.computeIfAbsent(key, unused -> new ArrayList<>()).add(fragment));
      }
    }
    return small.values().stream()
        .filter(partition -> partition.size() >= LEAST_FRAGMENTS)
        .flatMap(partition -> smallest(partition).stream())
        .sorted(Comparator.comparingInt(DataFragment::id))
        .toList();
  }

  private static List<DataFragment> smallest(List<DataFragment> partition) {
    List<DataFragment> bySize =
        partition.stream().sorted(Comparator.comparingLong(DataFragment::liveRows)).toList();
    int taken = LEAST_FRAGMENTS / 2;
    long rows = DataFragment.liveRows(bySize.subList(0, taken));
    for (;
        taken < bySize.size() && bySize.get(taken).liveRows() <= MOST_OUTWEIGHING * rows;
        taken++) {
      rows += bySize.get(taken).liveRows();
    }
    return bySize.subList(0, taken);
  }
}
