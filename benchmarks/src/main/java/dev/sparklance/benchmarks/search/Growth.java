package dev.sparklance.benchmarks.search;

import dev.sparklance.benchmarks.PeakMemory;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The peak memory of an index's build and of a self-join, at a tenth of the rows and at all. */
record Growth(Corpus corpus) {
  void run() throws IOException {
    for (long rows : List.of(corpus.rows() / 10, corpus.rows())) {
      corpus.copy("grown", rows);
      measure("CREATE INDEX near ON cat.grown (v)", rows);
      measure(
          "SELECT count(*) FROM knn_join('cat.grown', 'cat.grown', 'v', 2) WHERE _query.id < id",
          rows);
      corpus.sql("DROP TABLE cat.grown");
    }
  }

  private void measure(String statement, long rows) throws IOException {
    PeakMemory.reset();
    double millis = Contest.once(() -> corpus.sql(statement)).millis();
    System.out.printf(
        Locale.ROOT,
        "%,d rows, a heap of %,d MB: %,.0f ms and %,.0f MB for %s%n",
        rows,
        Runtime.getRuntime().maxMemory() >> 20,
        millis,
        PeakMemory.megabytes(),
        statement);
  }
}
