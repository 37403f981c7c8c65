package dev.sparklance.benchmarks.search;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;

/** Times ways to do the same work. They take turns, so that a busy moment slows all of them. */
final class Contest {
  /** A way's median time, and its answer in each measured round. */
  record Result(double millis, List<List<Row>> answers) {}

  private Contest() {}

  /** Each way is given the number of the round, so that no two rounds ask the same. */
  static Map<String, Result> run(
      int warmUp, int measured, Map<String, IntFunction<List<Row>>> ways) {
    Map<String, List<Double>> times = new TreeMap<>();
    Map<String, List<List<Row>>> answers = new TreeMap<>();
    for (int round = 0; round < warmUp + measured; round++) {
      for (Map.Entry<String, IntFunction<List<Row>>> way : new TreeMap<>(ways).entrySet()) {
        long start = System.nanoTime();
        List<Row> answer = way.getValue().apply(round);
        double millis = (System.nanoTime() - start) / 1e6;
        if (round >= warmUp) {
          times.computeIfAbsent(way.getKey(), unused -> new ArrayList<>()).add(millis);
          answers.computeIfAbsent(way.getKey(), unused -> new ArrayList<>()).add(answer);
        }
      }
    }
    Map<String, Result> results = new TreeMap<>();
    times.forEach(
        (name, millis) -> {
          Collections.sort(millis);
          results.put(
              name,
              new Result(millis.get(millis.size() / 2), Objects.requireNonNull(answers.get(name))));
          System.err.printf("  %-22s%,.0f ms%n", name, millis.get(millis.size() / 2));
        });
    return results;
  }

  /** For work that takes so long that one run must do. */
  static Result once(Supplier<List<Row>> work) {
    return alone(0, 1, round -> work.get());
  }

  /** Times a way that has no rival to take turns with. */
  static Result alone(int warmUp, int measured, IntFunction<List<Row>> way) {
    return run(warmUp, measured, Map.of("alone", way)).values().iterator().next();
  }

  static Result fastest(Collection<Result> results) {
    return Collections.min(results, Comparator.comparingDouble(Result::millis));
  }

  /** The share of the true rows that were found. */
  static double recall(List<List<Row>> truth, List<List<Row>> found) {
    long hits = 0;
    for (int round = 0; round < truth.size(); round++) {
      hits += truth.get(round).stream().filter(new HashSet<>(found.get(round))::contains).count();
    }
    return (double) hits / truth.stream().mapToLong(List::size).sum();
  }
}
