package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.spark.SumMetric;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** What Spark's UI shows for a scan: what the driver pruned, and how often tasks took each path. */
public final class ReadMetrics {
  private static final String READ = "fragmentsRead";
  private static final String SKIPPED = "fragmentsSkipped";

  private final Snapshot snapshot;
  private final Map<ReadPath, Long> counts = new EnumMap<>(ReadPath.class);

  ReadMetrics(Snapshot snapshot) {
    this.snapshot = snapshot;
  }

  public static CustomMetric[] supported() {
    return Stream.concat(
            Stream.of(
                new SumMetric(READ, "fragments read"), new SumMetric(SKIPPED, "fragments skipped")),
            Arrays.stream(ReadPath.values())
                .flatMap(
                    path ->
                        Stream.ofNullable(path.metric)
                            .map(label -> new SumMetric(path.name(), label))))
        .toArray(CustomMetric[]::new);
  }

  /** Nothing is known of the fragments if the whole table is one split. */
  public static CustomTaskMetric[] ofPlan(Snapshot snapshot, List<Split> splits) {
    if (splits.contains(Split.WHOLE_TABLE) || !snapshot.capabilities().canSplit()) {
      return new CustomTaskMetric[0];
    }
    long read =
        splits.stream()
            .flatMap(split -> split.slices().stream())
            .mapToInt(slice -> slice.fragment().id())
            .distinct()
            .count();
    return new CustomTaskMetric[] {
      new SumMetric.Value(READ, read),
      new SumMetric.Value(SKIPPED, snapshot.fragments().size() - read)
    };
  }

  void count(ReadPath path) {
    path.log(snapshot);
    counts.merge(path, 1L, Long::sum);
  }

  CustomTaskMetric[] ofTask() {
    return counts.entrySet().stream()
        .map(count -> new SumMetric.Value(count.getKey().name(), count.getValue()))
        .toArray(CustomTaskMetric[]::new);
  }
}
