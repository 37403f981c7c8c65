package dev.sparklance.maintenance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.Fields;
import dev.sparklance.statistics.FragmentPlaces;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses the fragments that are worth rewriting: which to merge, and which to bring into the
 * table's layout.
 */
public final class CompactionPlanner {
  /**
   * New rows are sorted together with those sorted before, if those are at most this many times as
   * many.
   */
  private static final int MOST_RESORTED = 10;

  /**
   * What a compaction does.
   *
   * @param merges groups that each fill at most one file, and whose rows keep their order
   * @param rearranged the fragments whose rows are shuffled
   */
  public record Plan(List<List<DataFragment>> merges, List<DataFragment> rearranged) {

    public Stream<DataFragment> fragments() {
      return Stream.concat(merges.stream().flatMap(List::stream), rearranged.stream());
    }
  }

  private final Layout layout;
  private final FragmentPlaces places;
  private final long maxRows;
  private final long maxBytes;
  private final double deletedShare;
  private final Set<Integer> fieldIds;

  public CompactionPlanner(Snapshot snapshot, Options options) {
    layout = snapshot.layout();
    places = new FragmentPlaces(snapshot, layout);
    maxRows = options.get(Settings.MAX_ROWS_PER_FILE);
    maxBytes = options.get(Settings.MAX_BYTES_PER_FILE);
    deletedShare = options.get(Settings.COMPACT_DELETED_PERCENT) / 100.0;
    fieldIds = snapshot.schema().flatten().map(Fields::id).collect(Collectors.toSet());
  }

  /** {@code partitionsIn} finds the partitions that the rows of some mixed fragments will go to. */
  public Plan plan(
      List<DataFragment> fragments, Function<List<DataFragment>, Set<PartitionKey>> partitionsIn) {
    Plan plan = new Plan(new ArrayList<>(), new ArrayList<>());
    Map<PartitionKey, List<DataFragment>> partitions = new LinkedHashMap<>();
    for (DataFragment fragment : fragments) {
      Optional<PartitionKey> key = places.keyOf(fragment);
      if (key.isPresent()) {
        partitions.computeIfAbsent(key.get(), unused -> new ArrayList<>()).add(fragment);
      } else if (!places.isArranged(fragment) || holdsWaste(fragment)) {
        plan.rearranged().add(fragment);
      }
    }
    Set<PartitionKey> growing =
        plan.rearranged().isEmpty() ? Set.of() : partitionsIn.apply(List.copyOf(plan.rearranged()));
    partitions.forEach(
        (key, members) -> {
          if (layout.clustering().isEmpty()) {
            planMerges(members, growing.contains(key), plan);
          } else {
            planSort(members, growing.contains(key), plan);
          }
        });
    return plan;
  }

  /** The rows of these fragments that fill one file. */
  long rowsPerFile(List<DataFragment> fragments) {
    return Math.max(
        1,
        Math.min(
            maxRows,
            (long)
                (DataFragment.liveRows(fragments)
                    / fragments.stream().mapToDouble(this::fill).sum())));
  }

  /**
   * The small files that a compaction has left are merged only with newer ones, or else the next
   * would not be idle.
   */
  private void planMerges(List<DataFragment> partition, boolean growing, Plan plan) {
    List<DataFragment> due =
        partition.stream().filter(fragment -> isSmall(fragment) || holdsWaste(fragment)).toList();
    if (growing) {
      plan.rearranged().addAll(due);
      return;
    }
    pack(due).stream()
        .filter(
            group ->
                group.stream().anyMatch(this::holdsWaste)
                    || (group.size() > 1 && !group.stream().allMatch(places::isArranged)))
        .forEach(plan.merges()::add);
  }

  private void planSort(List<DataFragment> partition, boolean growing, Plan plan) {
    Map<Boolean, List<DataFragment>> sorted =
        partition.stream().collect(Collectors.partitioningBy(places::isArranged));
    List<DataFragment> earlier = sorted.getOrDefault(true, List.of());
    List<DataFragment> fresh = sorted.getOrDefault(false, List.of());
    boolean sorts = growing || !fresh.isEmpty();
    boolean sortsAll =
        DataFragment.liveRows(earlier)
            <= MOST_RESORTED * Math.max(maxRows, DataFragment.liveRows(fresh));
    plan.rearranged().addAll(fresh);
    for (DataFragment fragment : earlier) {
      if (sorts && (sortsAll || isSmall(fragment))) {
        plan.rearranged().add(fragment);
      } else if (holdsWaste(fragment)) {
        plan.merges().add(List.of(fragment));
      }
    }
  }

  /** Whether a rewrite gained anything. Some values make the writer end files early. */
  boolean isBetter(List<DataFragment> before, List<DataFragment> after) {
    return after.size() < before.size() || before.stream().anyMatch(this::holdsWaste);
  }

  /** Whether its files hold values of a column that was dropped or rewritten. */
  public boolean holdsOldColumns(DataFragment fragment) {
    return fragment.fieldIds().anyMatch(id -> !fieldIds.contains(id));
  }

  boolean holdsWaste(DataFragment fragment) {
    long deleted = fragment.storedRows() - fragment.liveRows();
    return (deleted > 0 && deleted >= deletedShare * fragment.storedRows())
        || holdsOldColumns(fragment);
  }

  private boolean isSmall(DataFragment fragment) {
    return fill(fragment) < 0.5;
  }

  /**
   * The share of a file that its rows take. The writer counts bytes before encoding, and blobs too.
   */
  double fill(DataFragment fragment) {
    return Math.max(
        (double) fragment.liveRows() / maxRows,
        (double) fragment.bytes()
            / maxBytes
            * fragment.liveRows()
            / Math.max(1, fragment.storedRows()));
  }

  private List<List<DataFragment>> pack(List<DataFragment> fragments) {
    List<List<DataFragment>> groups = new ArrayList<>();
    double filled = 0;
    for (DataFragment fragment : fragments) {
      if (groups.isEmpty() || filled + fill(fragment) > 1 + 1e-9) {
        groups.add(new ArrayList<>());
        filled = 0;
      }
      groups.get(groups.size() - 1).add(fragment);
      filled += fill(fragment);
    }
    return groups;
  }
}
