package dev.sparklance.benchmarks.search;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.ml.feature.BucketedRandomProjectionLSH;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;

/** Finds the near-duplicates among {@link Clusters}, beside MLlib's LSH join. */
record Duplicates(Corpus corpus, Results results) {
  private static final int FIRST_ROWS = 2500;

  /** Twice the rows take the LSH join four times as long, which must stay within two minutes. */
  private static final double MOST_MILLIS_TO_DOUBLE = 30_000;

  /** The settings of which the LSH join gets the fastest that finds 95% of the pairs. */
  private static final List<Hashing> HASHINGS =
      List.of(
          new Hashing(0.005, 14), new Hashing(0.02, 4), new Hashing(0.05, 2), new Hashing(0.2, 1));

  private record Hashing(double bucketLength, int tables) {}

  void run() {
    corpus.index();
    Contest.Result all = Contest.once(() -> byLance(corpus.name()));
    results.add(corpus, "near-duplicates among all", all.millis(), recall(corpus.rows(), all));

    byHashing(HASHINGS.get(0), FIRST_ROWS / 5);
    Map<Contest.Result, Hashing> trials = new HashMap<>();
    HASHINGS.forEach(
        hashing -> trials.put(Contest.once(() -> byHashing(hashing, FIRST_ROWS)), hashing));
    Contest.Result peer =
        Contest.fastest(
            trials.keySet().stream().filter(trial -> recall(FIRST_ROWS, trial) >= 0.95).toList());
    Hashing best = Objects.requireNonNull(trials.get(peer));
    int rows = FIRST_ROWS;
    while (peer.millis() < MOST_MILLIS_TO_DOUBLE && 2L * rows <= corpus.rows()) {
      rows *= 2;
      int count = rows;
      peer = Contest.once(() -> byHashing(best, count));
    }
    corpus.copy("part", rows);
    Contest.Result part = Contest.once(() -> byLance("part"));
    results.add(
        corpus,
        String.format(Locale.ROOT, "near-duplicates among %,d, no index", rows),
        part.millis(),
        recall(rows, part),
        String.format(Locale.ROOT, "MLlib's LSH, recall %.3f", recall(rows, peer)),
        peer.millis(),
        10);
  }

  private List<Row> byLance(String table) {
    return corpus.sql(
        "SELECT _query.id, id FROM knn_join('cat.%1$s', 'cat.%1$s', 'v', max_distance => %2$s) WHERE _query.id < id"
            .formatted(table, Math.pow(Clusters.DUPLICATE_DISTANCE, 2)));
  }

  private List<Row> byHashing(Hashing hashing, int rows) {
    Dataset<Row> part =
        corpus
            .spark()
            .table(corpus.name())
            .where("id < " + rows)
            .repartition(2)
            .select(
                functions.col("id"),
                org.apache.spark.ml.functions.array_to_vector(functions.col("v")).as("v"))
            .cache();
    try {
      return new BucketedRandomProjectionLSH()
          .setBucketLength(hashing.bucketLength())
          .setNumHashTables(hashing.tables())
          .setSeed(1)
          .setInputCol("v")
          .setOutputCol("hashes")
          .fit(part)
          .approxSimilarityJoin(part, part, Clusters.DUPLICATE_DISTANCE)
          .where("datasetA.id < datasetB.id")
          .select("datasetA.id", "datasetB.id")
          .collectAsList();
    } finally {
      part.unpersist();
    }
  }

  private static double recall(long rows, Contest.Result found) {
    List<Row> copies =
        IntStream.iterate(0, id -> id < rows, id -> id + Clusters.ROWS_PER_DUPLICATE)
            .mapToObj(id -> RowFactory.create(id, id + 1))
            .toList();
    return Contest.recall(List.of(copies), found.answers());
  }
}
