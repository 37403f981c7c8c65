package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.PartitionField;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.plan.SplitPlanner;
import dev.sparklance.scan.task.ScanTask;
import dev.sparklance.statistics.FragmentPlaces;
import dev.sparklance.table.DataFragment;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.partitioning.KeyGroupedPartitioning;
import org.apache.spark.sql.connector.read.partitioning.Partitioning;

/**
 * A scan's fragments by some parts of their partition, so that Spark can do without a shuffle.
 *
 * @param byFragment the key of every fragment of the version
 */
public record KeyGroups(List<PartitionField> fields, Map<Integer, PartitionKey> byFragment) {

  /** One task has a whole group, so none may be more than this many times a core's share. */
  private static final int MOST_SKEW = 2;

  /** Nothing unless each fragment has one known key, and the groups would keep the cores busy. */
  public static Optional<KeyGroups> of(Snapshot snapshot, List<PartitionField> fields) {
    FragmentPlaces places = new FragmentPlaces(snapshot, new Layout(fields, List.of()));
    Map<Integer, PartitionKey> byFragment = new HashMap<>();
    Map<PartitionKey, Long> bytes = new HashMap<>();
    for (DataFragment fragment : snapshot.fragments()) {
      PartitionKey key = places.keyOf(fragment).orElse(null);
      if (key == null) {
        return Optional.empty();
      }
      byFragment.put(fragment.id(), key);
      bytes.merge(key, fragment.bytes(), Long::sum);
    }
    LongSummaryStatistics sizes =
        bytes.values().stream().mapToLong(Long::longValue).summaryStatistics();
    SplitPlanner.Capacity capacity = SplitPlanner.Capacity.ofSession();
    return Optional.of(new KeyGroups(fields, byFragment))
        .filter(
            unused ->
                sizes.getCount() > 0
                    && sizes.getMax()
                        <= Math.max(
                            capacity.mostSplitBytes(),
                            MOST_SKEW * sizes.getSum() / capacity.cores()));
  }

  Partitioning partitioning() {
    return new KeyGroupedPartitioning(
        fields.stream().map(PartitionField::toTransform).toArray(Transform[]::new),
        Set.copyOf(byFragment.values()).size());
  }

  /** One task for each key that these splits have. */
  List<ScanTask> tasks(List<Split> splits, Function<Split, ScanTask> task) {
    return FragmentSlice.widened(splits.stream().flatMap(split -> split.slices().stream()).toList())
        .stream()
        .collect(
            Collectors.groupingBy(
                slice -> Objects.requireNonNull(byFragment.get(slice.fragment().id())),
                LinkedHashMap::new,
                Collectors.toList()))
        .entrySet()
        .stream()
        .<ScanTask>map(
            group ->
                new ScanTask.Keyed(
                    task.apply(Split.ofSlices(group.getValue())), group.getKey().toRow()))
        .toList();
  }

  /** The rows of the largest group. */
  public long mostRows(Snapshot snapshot) {
    return Collections.max(
        snapshot.fragments().stream()
            .collect(
                Collectors.groupingBy(
                    fragment -> Objects.requireNonNull(byFragment.get(fragment.id())),
                    Collectors.summingLong(DataFragment::liveRows)))
            .values());
  }
}
