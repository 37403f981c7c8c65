package dev.sparklance.benchmarks.search;

import static java.util.stream.Collectors.joining;

import dev.sparklance.benchmarks.MarkdownTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What the search benchmark prints: a table for each corpus. */
final class Results {
  private static final double RECALL = 0.95;

  private final Map<String, MarkdownTable> tables = new LinkedHashMap<>();

  void add(
      Corpus corpus,
      String work,
      double millis,
      double recall,
      String peer,
      double peerMillis,
      double target) {
    double speed = peerMillis / millis;
    List<String> comparison =
        List.of(
            peer,
            MarkdownTable.number(peerMillis),
            MarkdownTable.ratio(speed),
            MarkdownTable.target(target));
    add(corpus, work, millis, recall, comparison, speed >= target);
  }

  /** A row whose only target is its recall. */
  void add(Corpus corpus, String work, double millis, double recall) {
    add(corpus, work, millis, recall, Collections.nCopies(4, MarkdownTable.NONE), true);
  }

  private void add(
      Corpus corpus,
      String work,
      double millis,
      double recall,
      List<String> comparison,
      boolean fastEnough) {
    List<String> row =
        new ArrayList<>(
            List.of(
                work, MarkdownTable.number(millis), String.format(Locale.ROOT, "%.3f", recall)));
    row.addAll(comparison);
    row.add(fastEnough && recall >= RECALL ? "met" : "missed");
    System.err.println(row);
    tables.computeIfAbsent(corpus.name(), Results::table).add(row);
  }

  private static MarkdownTable table(String corpus) {
    return new MarkdownTable(
        List.of(
            "Work on " + corpus,
            "Lance ms",
            "Recall",
            "Peer",
            "Peer ms",
            "Speed",
            "Target",
            "Result"));
  }

  @Override
  public String toString() {
    return tables.values().stream().map(MarkdownTable::toString).collect(joining("\n"));
  }
}
