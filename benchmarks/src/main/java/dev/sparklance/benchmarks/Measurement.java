package dev.sparklance.benchmarks;

import java.util.List;

/** One format's times for one workload, and the size of its table afterwards. */
record Measurement(List<Double> millis, long bytesOnDisk) {

  double medianMillis() {
    List<Double> sorted = millis.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
