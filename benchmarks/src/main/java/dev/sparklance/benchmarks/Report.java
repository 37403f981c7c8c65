package dev.sparklance.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** The results as two Markdown tables: times, and sizes on disk. */
final class Report {
  private static final String NONE = "-";

  private final List<String> times = header("Median ms", "Lance's speed", "Target", "Result");
  private final List<String> sizes = header("MB on disk afterwards");

  void add(Workload workload, Map<Format, Measurement> results) {
    List<String> row = cells(workload, results, Measurement::medianMillis);
    row.addAll(verdict(workload.target(), results));
    times.add(line(row));
    sizes.add(line(cells(workload, results, result -> result.bytesOnDisk() / 1e6)));
  }

  String markdown() {
    return String.join("", times) + "\n" + String.join("", sizes);
  }

  private static List<String> verdict(Target target, Map<Format, Measurement> results) {
    String wanted = target.ratio() + "x";
    Measurement lance = results.get(Format.LANCE);
    Optional<Map.Entry<Format, Measurement>> fastestPeer =
        results.entrySet().stream()
            .filter(entry -> target.peers().contains(entry.getKey()))
            .min(Comparator.comparingDouble(entry -> entry.getValue().medianMillis()));
    if (lance == null || fastestPeer.isEmpty()) {
      return List.of(NONE, wanted, NONE);
    }
    double ratio = fastestPeer.get().getValue().medianMillis() / lance.medianMillis();
    String speed =
        String.format(Locale.ROOT, "%.2fx %s", ratio, fastestPeer.get().getKey().title());
    if (ratio < target.ratio()) {
      return List.of(speed, wanted, "missed");
    }
    // A peer that was left out might have been the faster one.
    return List.of(speed, wanted, results.keySet().containsAll(target.peers()) ? "met" : NONE);
  }

  private static List<String> cells(
      Workload workload, Map<Format, Measurement> results, ToDoubleFunction<Measurement> figure) {
    List<String> cells = new ArrayList<>(List.of(workload.name()));
    for (Format format : Format.values()) {
      Measurement result = results.get(format);
      cells.add(
          result == null
              ? NONE
              : String.format(Locale.ROOT, "%,.0f", figure.applyAsDouble(result)));
    }
    return cells;
  }

  private static List<String> header(String subject, String... lastColumns) {
    List<String> titles = new ArrayList<>(List.of(subject));
    Arrays.stream(Format.values()).map(Format::title).forEach(titles::add);
    titles.addAll(List.of(lastColumns));
    List<String> alignments = new ArrayList<>(Collections.nCopies(titles.size(), "---:"));
    alignments.set(0, "---");
    return new ArrayList<>(List.of(line(titles), line(alignments)));
  }

  private static String line(List<String> cells) {
    return cells.stream().collect(joining(" | ", "| ", " |\n"));
  }
}
