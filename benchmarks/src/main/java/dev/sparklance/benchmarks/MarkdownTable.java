package dev.sparklance.benchmarks;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A table whose first column names the row, and whose others are aligned as figures. */
public final class MarkdownTable {
  /** A cell with no figure. */
  public static final String NONE = "-";

  private final List<String> titles;
  private final List<List<String>> rows = new ArrayList<>();

  public MarkdownTable(List<String> titles) {
    this.titles = titles;
  }

  public static String number(double value) {
    return String.format(Locale.ROOT, "%,.0f", value);
  }

  public static String ratio(double value) {
    return String.format(Locale.ROOT, "%,.2fx", value);
  }

  /** A ratio with only the digits that it needs. */
  public static String target(double ratio) {
    return BigDecimal.valueOf(ratio).stripTrailingZeros().toPlainString() + "x";
  }

  public void add(List<String> cells) {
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
