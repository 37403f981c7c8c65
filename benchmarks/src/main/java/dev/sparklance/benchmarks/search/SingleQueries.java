package dev.sparklance.benchmarks.search;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** One query through the index, beside plain SQL and beside lance-core without Spark. */
record SingleQueries(Corpus corpus, Results results) {
  private static final String WORK = "one indexed query";
  private static final int WARM_UP = 500;
  private static final int ROUNDS = 50;
  private static final int FILTERED_ROUNDS = 20;
  private static final double ALLOWANCE_MILLIS = 10;

  void run() {
    corpus.index();
    List<float[]> queries =
        corpus.vectors(
            "SELECT q FROM %s_queries WHERE id < %d ORDER BY id"
                .formatted(corpus.name(), WARM_UP + ROUNDS));
    IntFunction<String> array =
        round ->
            IntStream.range(0, corpus.dimension())
                .mapToObj(i -> queries.get(round)[i] + "F")
                .collect(Collectors.joining(", ", "array(", ")"));
    String search = "SELECT id FROM vector_search('cat." + corpus.name() + "', %s, 10%s)";
    Map<String, Contest.Result> timed;
    try (OneProcessIndex alone = new OneProcessIndex(corpus.path(corpus.name()))) {
      int nprobes = probesForRecall(alone, queries);
      timed =
          Contest.run(
              WARM_UP,
              ROUNDS,
              Map.of(
                  "Lance", round -> corpus.sql(search.formatted(array.apply(round), "")),
                  "alone", round -> alone.search(queries.get(round), nprobes),
                  "floor",
                      round ->
                          corpus.sql(
                              "SELECT size(%s) FROM VALUES (1)".formatted(array.apply(round)))));
    }
    Contest.Result lance = Objects.requireNonNull(timed.remove("Lance"));
    double recall = Contest.recall(truth(WARM_UP, ROUNDS, ""), lance.answers());
    Map<String, IntFunction<List<Row>>> sql = new HashMap<>();
    for (PlainSql way : PlainSql.values()) {
      sql.put(
          way.name(),
          round ->
              way.run(
                  corpus.spark(),
                  "SELECT id FROM %s ORDER BY %s DESC LIMIT 10"
                      .formatted(
                          corpus.name(),
                          way.dot(
                              array.apply(round),
                              i -> queries.get(round)[i] + "F",
                              corpus.dimension()))));
    }
    results.add(
        corpus,
        WORK,
        lance.millis(),
        recall,
        "SQL on Parquet",
        Contest.fastest(Contest.run(1, 1, sql).values()).millis(),
        100);
    results.add(
        corpus,
        WORK,
        lance.millis(),
        recall,
        "lance-core, Spark's floor and 10 ms",
        ALLOWANCE_MILLIS + timed.values().stream().mapToDouble(Contest.Result::millis).sum(),
        1);
    for (int buckets : Corpus.FILTERS.subList(1, Corpus.FILTERS.size())) {
      String filter = Corpus.filter(buckets);
      Contest.Result filtered =
          Contest.alone(
              0,
              FILTERED_ROUNDS,
              round -> corpus.sql(search.formatted(array.apply(round), filter)));
      results.add(
          corpus,
          WORK + Corpus.describeFilter(buckets),
          filtered.millis(),
          Contest.recall(truth(0, FILTERED_ROUNDS, filter), filtered.answers()));
    }
  }

  /** lance-core is given the fewest partitions, doubling from 5, at which it too reaches 0.95. */
  private int probesForRecall(OneProcessIndex alone, List<float[]> queries) {
    List<List<Row>> truth = truth(0, ROUNDS, "");
    return IntStream.iterate(5, probes -> probes < 1 << 12, probes -> 2 * probes)
        .filter(
            probes ->
                Contest.recall(
                        truth,
                        queries.stream()
                            .limit(ROUNDS)
                            .map(query -> alone.search(query, probes))
                            .toList())
                    >= 0.95)
        .findFirst()
        .orElseThrow();
  }

  private List<List<Row>> truth(int first, int count, String filter) {
    List<Row> pairs = corpus.join(corpus.name(), first + count, filter + ", exact => true");
    return IntStream.range(first, first + count)
        .mapToObj(
            query ->
                pairs.stream()
                    .filter(pair -> pair.getInt(0) == query)
                    .map(pair -> RowFactory.create(pair.getInt(1)))
                    .toList())
        .toList();
  }
}
