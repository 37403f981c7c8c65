package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.s3.Traffic;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * One contender's times for one workload.
 *
 * @param traffic that with the S3 server, in each round
 * @param bytesOnDisk the size of its table afterwards
 */
record Measurement(List<Double> millis, List<Traffic> traffic, long bytesOnDisk) {
  Measurement(List<Double> millis) {
    this(millis, List.of(Traffic.NONE), 0);
  }

  double medianMillis() {
    return median(millis);
  }

  double medianRequests() {
    return median(traffic.stream().map(each -> (double) each.requests()).toList());
  }

  double medianBytes() {
    return median(traffic.stream().map(each -> (double) each.bytes()).toList());
  }

  /** Each contender's geometric mean over several workloads. */
  static Map<Contender, Measurement> geometricMeans(List<Map<Contender, Measurement>> workloads) {
    return workloads.stream()
        .flatMap(results -> results.entrySet().stream())
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey,
                Collectors.collectingAndThen(
                    Collectors.averagingDouble(entry -> Math.log(entry.getValue().medianMillis())),
                    mean -> new Measurement(List.of(Math.exp(mean))))));
  }

  private static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
