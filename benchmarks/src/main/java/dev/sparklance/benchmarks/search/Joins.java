package dev.sparklance.benchmarks.search;

import dev.sparklance.engine.index.Blas;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Row;

/**
 * A join of 10,000 queries: exactly, beside one matrix product and plain SQL, and through an index.
 */
record Joins(Corpus corpus, Results results) {
  private static final String WORK = "`knn_join` of 10,000";
  private static final int CHECKED_QUERIES = 1000;
  private static final int SQL_QUERIES = 10;
  private static final int PRODUCT_BLOCK = 2048;
  private static final double SAME_RECALL = 0.999;

  void exact() {
    corpus.join(corpus.name(), 300, ", exact => true");
    Contest.Result lance =
        Contest.once(() -> corpus.join(corpus.name(), Corpus.QUERIES, ", exact => true"));
    Contest.Result sql =
        Contest.fastest(
            Arrays.stream(PlainSql.values())
                .map(way -> Contest.once(() -> crossJoin(way, SQL_QUERIES)))
                .toList());
    double recall = Contest.recall(sql.answers(), lance.answers());
    if (recall < SAME_RECALL) {
      throw new IllegalStateException(
          "The exact join found only %.4f of the rows that SQL did".formatted(recall));
    }
    results.add(
        corpus, WORK + ", exact", lance.millis(), recall, "one BLAS product", product(), 0.7);
    results.add(
        corpus,
        WORK + ", exact",
        lance.millis(),
        recall,
        "SQL on Parquet, scaled from %d".formatted(SQL_QUERIES),
        sql.millis() * Corpus.QUERIES / SQL_QUERIES,
        50);
    indexed(OptionalDouble.of(lance.millis()));
  }

  void indexed(OptionalDouble exactMillis) {
    corpus.index();
    for (int buckets : Corpus.FILTERS) {
      String filter = Corpus.filter(buckets);
      Contest.Result lance =
          Contest.alone(
              filter.isEmpty() ? 1 : 0,
              filter.isEmpty() ? 3 : 1,
              round -> corpus.join(corpus.name(), Corpus.QUERIES, filter));
      double recall =
          Contest.recall(
              List.of(corpus.join(corpus.name(), CHECKED_QUERIES, filter + ", exact => true")),
              lance.answers());
      String work = WORK + ", indexed" + Corpus.describeFilter(buckets);
      if (filter.isEmpty() && exactMillis.isPresent()) {
        results.add(
            corpus, work, lance.millis(), recall, "the exact join", exactMillis.getAsDouble(), 10);
      } else {
        results.add(corpus, work, lance.millis(), recall);
      }
    }
  }

  /** The time to multiply all queries with all rows, which are in memory, and to keep nothing. */
  private double product() {
    List<float[]> rows = blocks("SELECT v FROM " + corpus.name());
    List<float[]> queries = blocks("SELECT q FROM %s_queries".formatted(corpus.name()));
    int width = corpus.dimension();
    ThreadLocal<float[]> products =
        ThreadLocal.withInitial(() -> new float[PRODUCT_BLOCK * PRODUCT_BLOCK]);
    long start = System.nanoTime();
    rows.parallelStream()
        .forEach(
            some ->
                queries.forEach(
                    asked ->
                        Blas.multiply(
                            some,
                            some.length / width,
                            asked,
                            asked.length / width,
                            width,
                            products.get())));
    return (double) (System.nanoTime() - start) / 1e6;
  }

  private List<float[]> blocks(String query) {
    return ListUtils.partition(corpus.vectors(query), PRODUCT_BLOCK).stream()
        .map(
            vectors -> {
              FloatBuffer block = FloatBuffer.allocate(vectors.size() * corpus.dimension());
              vectors.forEach(block::put);
              return block.array();
            })
        .toList();
  }

  private List<Row> crossJoin(PlainSql way, int queries) {
    return way.run(
        corpus.spark(),
        """
        SELECT query, id FROM (
          SELECT query, id, row_number() OVER (PARTITION BY query ORDER BY similarity DESC) AS place
          FROM (SELECT /*+ BROADCAST(q) */ q.id AS query, t.id, %s AS similarity FROM %s t CROSS JOIN %s_queries q WHERE q.id < %d))
        WHERE place <= 10\
        """
            .formatted(
                way.dot("q", i -> "q[" + i + "]", corpus.dimension()),
                corpus.name(),
                corpus.name(),
                queries));
  }
}
