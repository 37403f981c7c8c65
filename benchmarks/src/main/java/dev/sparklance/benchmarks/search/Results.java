package dev.sparklance.benchmarks.search;

import java.math.BigDecimal;
import java.util.Locale;

/** The table that the search benchmark prints. */
final class Results {
  private static final double RECALL = 0.95;

  private final StringBuilder table =
      new StringBuilder(
          """
          | Vectors | Work | Lance ms | Recall | Peer | Peer ms | Speed | Target | Result |
          | --- | --- | ---: | ---: | --- | ---: | ---: | ---: | --- |
          """);

  void add(
      Corpus corpus,
      String work,
      double millis,
      double recall,
      String peer,
      double peerMillis,
      double target) {
    double speed = peerMillis / millis;
    line(
        corpus,
        work,
        millis,
        recall,
        String.format(
            Locale.ROOT,
            "%s | %,.0f | %,.2fx | %sx",
            peer,
            peerMillis,
            speed,
            BigDecimal.valueOf(target).stripTrailingZeros().toPlainString()),
        speed >= target);
  }

  /** A row whose only target is its recall. */
  void add(Corpus corpus, String work, double millis, double recall) {
    line(corpus, work, millis, recall, "| | |", true);
  }

  @Override
  public String toString() {
    return table.toString();
  }

  private void line(
      Corpus corpus,
      String work,
      double millis,
      double recall,
      String comparison,
      boolean fastEnough) {
    String line =
        String.format(
            Locale.ROOT,
            "| %s | %s | %,.0f | %.3f | %s | %s |%n",
            corpus.name(),
            work,
            millis,
            recall,
            comparison,
            fastEnough && recall >= RECALL ? "met" : "missed");
    System.err.print(line);
    table.append(line);
  }
}
