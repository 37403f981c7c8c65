package dev.sparklance.benchmarks.search;

import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.VectorModel;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Builds each type of index, beside lance-core alone with the same number of partitions. */
record Builds(Corpus corpus, Results results) {
  static final List<String> TYPES =
      List.of("ivf_flat", "ivf_sq", "ivf_rq", "ivf_pq", "ivf_hnsw_sq", "ivf_hnsw_flat");

  /** A graph of all rows takes many minutes on two cores. */
  private static final int GRAPH_ROWS = 50_000;

  /** So few are searched one by one, and so test the index's own codes or graph. */
  private static final int CHECKED_QUERIES = 32;

  void run(String type) {
    SparkSession spark = corpus.spark();
    corpus.copy("built", type.contains("hnsw") ? GRAPH_ROWS : corpus.rows());
    long rows = spark.table("cat.built").count();
    Contest.Result lance =
        Contest.once(
            () -> corpus.sql("CREATE INDEX near ON cat.built USING %s (v)".formatted(type)));
    double recall =
        Contest.recall(
            List.of(corpus.join("built", CHECKED_QUERIES, ", exact => true")),
            List.of(corpus.join("built", CHECKED_QUERIES, "")));
    int subVectors =
        corpus
            .sql("SELECT int(coalesce(options.num_sub_vectors, '0')) FROM cat.built.indexes")
            .get(0)
            .getInt(0);
    spark.sql("DROP INDEX near ON cat.built");
    int partitions =
        VectorModel.defaultPartitions(
            new IndexDefinition("near", type, List.of("v"), Map.of()), rows);
    try (OneProcessIndex alone = new OneProcessIndex(corpus.path("built"))) {
      Contest.Result peer =
          Contest.once(
              () -> {
                alone.index(type, partitions, subVectors);
                return List.of();
              });
      results.add(
          corpus,
          String.format(Locale.ROOT, "build `%s` on %,d", type, rows),
          lance.millis(),
          recall,
          "lance-core alone",
          peer.millis(),
          1);
    }
    spark.sql("DROP TABLE cat.built");
  }
}
