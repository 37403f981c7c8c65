package dev.sparklance.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A table whose first column names the row, and whose others are aligned as figures. */
final class MarkdownTable {
  private final List<String> titles;
  private final List<List<String>> rows = new ArrayList<>();

  MarkdownTable(List<String> titles) {
    this.titles = titles;
  }

  static String number(double value) {
    return String.format(Locale.ROOT, "%,.0f", value);
  }

  void add(List<String> cells) {
    rows.add(cells);
  }

  boolean hasRows() {
    return !rows.isEmpty();
  }

  @Override
  public String toString() {
    List<String> alignments = new ArrayList<>(Collections.nCopies(titles.size(), "---:"));
    alignments.set(0, "---");
    return Stream.concat(Stream.of(titles, alignments), rows.stream())
        .map(cells -> cells.stream().collect(joining(" | ", "| ", " |\n")))
        .collect(joining());
  }
}
