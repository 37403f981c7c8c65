package dev.sparklance.benchmarks.search;

import dev.sparklance.catalog.LanceCatalog;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.VectorModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Indexes and search beside Parquet. Progress goes to stderr, and the report to stdout. */
public final class SearchBenchmark {
  private static final int CORES = 2;

  private static final int DOCUMENTS = 20_000;
  private static final int QUERIES = 1_000;
  private static final int TRIAL_QUERIES = 8;
  private static final int QUERIES_PER_BUILD = 300;
  private static final double RECALL = 0.95;
  private static final double RECALL_GAP = 0.02;
  private static final List<String> PARTS =
      List.of("top", "join", "ivf_flat", "ivf_sq", "ivf_hnsw_sq", "ivf_pq", "partitions");
  private static final String LANCE = "Lance";
  private static final String INDEXED = "Lance, indexed";
  private static final String JOIN =
      "SELECT _query.id, id FROM knn_join('cat.docs', '%s', 'q', 10)";

  private final SparkSession spark;
  private final Path root;
  private final List<List<Row>> truth = new ArrayList<>();
  private final StringBuilder speeds =
      new StringBuilder(
          """
          | Work | Lance ms | Parquet ms | Speed | Recall | Target | Result |
          | --- | ---: | ---: | ---: | ---: | --- | --- |
          """);
  private final StringBuilder recalls =
      new StringBuilder(
          """
          | Index | Partitions | Recall, on executors | Recall, in one process | Recall 0.95 | Within 0.02 |
          | --- | ---: | ---: | ---: | --- | --- |
          """);

  private SearchBenchmark(SparkSession spark, Path root) {
    this.spark = spark;
    this.root = root;
  }

  /**
   * The arguments are the directory that keeps embeddings between runs, then any parts to run
   * alone.
   */
  public static void main(String[] args) throws IOException {
    List<String> parts = args.length == 1 ? PARTS : List.of(args).subList(1, args.length);
    if (!PARTS.containsAll(parts)) {
      System.err.println("usage: benchmarks/run search [PART...], with parts among " + PARTS);
      System.exit(2);
    }
    Path root = Files.createTempDirectory("spark-lance-search-");
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[" + CORES + "]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", CORES)
            .config("spark.sql.warehouse.dir", root.resolve("warehouse").toString())
            .config("spark.sql.catalog.cat", LanceCatalog.class.getName())
            .config("spark.sql.catalog.cat.root", root.toString())
            .getOrCreate()) {
      new SearchBenchmark(spark, root)
          .run(Glosses.load(spark, Path.of(args[0]), DOCUMENTS + QUERIES), parts);
    } finally {
      FileUtils.deleteQuietly(root.toFile());
    }
  }

  private void run(Dataset<Row> glosses, List<String> parts) {
    glosses.where("id < " + DOCUMENTS).repartition(CORES).createOrReplaceTempView("source");
    Dataset<Row> queries =
        glosses
            .where("id >= " + DOCUMENTS)
            .selectExpr("id - %d AS id".formatted(DOCUMENTS), "v AS q");
    queries.write().saveAsTable("queries");
    spark.sql("CREATE TABLE docs USING parquet AS SELECT * FROM source");
    spark.sql(
        "CREATE TABLE cat.docs USING lance TBLPROPERTIES ('v.lance.type' = 'vector(%d)') AS SELECT * FROM source"
            .formatted(Glosses.DIMENSION));
    for (String part : parts) {
      spark.sql("DROP INDEX IF EXISTS near ON cat.docs");
      switch (part) {
        case "top" ->
            topTen(
                queries.orderBy("id").limit(100).collectAsList().stream()
                    .map(row -> row.<Float>getList(1))
                    .toList());
        case "join" -> join();
        // The partitions of a million rows, so that a search leaves most of them out.
        case "partitions" -> compareBuilds("ivf_sq", 1_000_000);
        default -> compareBuilds(part, DOCUMENTS);
      }
    }
    System.out.printf(
        "Spark %s on local[%d], Java %s, %s %s, %d cores%n%n%s%n%s",
        spark.version(),
        CORES,
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors(),
        speeds,
        recalls);
  }

  private void topTen(List<List<Float>> queries) {
    System.err.println("Top 10");
    spark.sql("CREATE INDEX near ON cat.docs (v)");
    IntFunction<String> array =
        round ->
            queries.get(round).stream()
                .map(x -> x + "F")
                .collect(Collectors.joining(", ", "array(", ")"));
    String search = "SELECT id, text FROM vector_search('cat.docs', %s, 10%s)";
    Map<String, IntFunction<List<Row>>> ways =
        new HashMap<>(
            Map.of(
                LANCE, round -> rows(search.formatted(array.apply(round), ", exact => true")),
                INDEXED, round -> rows(search.formatted(array.apply(round), ""))));
    for (PlainSql way : PlainSql.values()) {
      ways.put(
          way.name(),
          round ->
              way.run(
                  spark,
                  "SELECT id, text FROM docs ORDER BY %s DESC LIMIT 10"
                      .formatted(
                          way.dot(array.apply(round), i -> queries.get(round).get(i) + "F"))));
    }
    Map<String, Contest.Result> results = Contest.run(6, 9, ways);
    Contest.Result exact = take(results, LANCE);
    Contest.Result indexed = take(results, INDEXED);
    Contest.Result parquet = fastestAgreeing(results, exact);
    report("exact top 10", exact, parquet, 1, 5);
    report(
        "indexed top 10", indexed, parquet, Contest.recall(exact.answers(), indexed.answers()), 0);
  }

  private void join() {
    spark.sql("CREATE INDEX near ON cat.docs (v)");
    System.err.println("Join, with a few queries to choose Parquet's way");
    Map<String, IntFunction<List<Row>>> trials = new HashMap<>();
    for (PlainSql way : PlainSql.values()) {
      trials.put(way.name(), round -> crossJoin(way, TRIAL_QUERIES));
    }
    PlainSql best =
        PlainSql.valueOf(
            Collections.min(
                    Contest.run(1, 1, trials).entrySet(),
                    Comparator.comparingDouble(way -> way.getValue().millis()))
                .getKey());

    System.err.println("Join");
    Contest.Result lance =
        take(Contest.run(1, 3, Map.of(LANCE, round -> rows(JOIN.formatted("queries")))), LANCE);
    // It takes so long that one run must do.
    Contest.Result parquet =
        take(
            Contest.run(0, 1, Map.of(best.name(), round -> crossJoin(best, QUERIES))), best.name());
    report(
        "`knn_join` of 1,000 queries",
        lance,
        parquet,
        Contest.recall(parquet.answers(), lance.answers()),
        50);
  }

  private void compareBuilds(String type, long rowsToSizeFor) {
    if (truth.isEmpty()) {
      // There is no index now, so this search is exact.
      spark.table("queries").where("id < " + QUERIES_PER_BUILD).createOrReplaceTempView("sample");
      truth.add(rows(JOIN.formatted("sample")));
    }
    System.err.println(type);
    int partitions =
        VectorModel.defaultPartitions(
            new IndexDefinition("near", type, List.of("v"), Map.of()), rowsToSizeFor);
    spark.sql(
        "CREATE INDEX near ON cat.docs USING %s (v) OPTIONS (num_partitions = %d)"
            .formatted(type, partitions));
    double recall = Contest.recall(truth, List.of(rows(JOIN.formatted("sample"))));
    int subVectors =
        rows("SELECT int(coalesce(options.num_sub_vectors, '0')) FROM cat.docs.indexes")
            .get(0)
            .getInt(0);
    spark.sql("DROP INDEX near ON cat.docs");
    OneProcessIndex.build(root.resolve("docs.lance").toString(), type, partitions, subVectors);
    double alone = Contest.recall(truth, List.of(rows(JOIN.formatted("sample"))));
    String line =
        String.format(
            Locale.ROOT,
            "| `%s` | %d | %.3f | %.3f | %s | %s |%n",
            type,
            partitions,
            recall,
            alone,
            verdict(recall >= RECALL),
            verdict(recall >= alone - RECALL_GAP));
    System.err.print(line);
    recalls.append(line);
  }

  private List<Row> crossJoin(PlainSql way, int queries) {
    return way.run(
        spark,
        """
        SELECT query, id FROM (
          SELECT query, id, row_number() OVER (PARTITION BY query ORDER BY similarity DESC) AS place
          FROM (SELECT /*+ BROADCAST(q) */ q.id AS query, docs.id, %s AS similarity FROM docs CROSS JOIN queries q WHERE q.id < %d))
        WHERE place <= 10\
        """
            .formatted(way.dot("q", i -> "q[" + i + "]"), queries));
  }

  /** Sums in another order may swap two neighbours that all but tie. */
  private static Contest.Result fastestAgreeing(
      Map<String, Contest.Result> peers, Contest.Result lance) {
    peers.forEach(
        (name, peer) -> {
          double agreement =
              Math.min(
                  Contest.recall(peer.answers(), lance.answers()),
                  Contest.recall(lance.answers(), peer.answers()));
          if (Double.isNaN(agreement) || agreement < 0.999) {
            throw new IllegalStateException(
                "Only %s of the answers of %s and Lance agree".formatted(agreement, name));
          }
        });
    return Collections.min(peers.values(), Comparator.comparingDouble(Contest.Result::millis));
  }

  private void report(
      String work, Contest.Result lance, Contest.Result parquet, double recall, int target) {
    double speed = parquet.millis() / lance.millis();
    String line =
        String.format(
            Locale.ROOT,
            "| %s | %,.0f | %,.0f | %.1fx | %.3f | %s | %s |%n",
            work,
            lance.millis(),
            parquet.millis(),
            speed,
            recall,
            target == 0 ? "recall " + RECALL : target + "x",
            verdict(speed >= target && recall >= RECALL));
    System.err.print(line);
    speeds.append(line);
  }

  private static String verdict(boolean met) {
    return met ? "met" : "missed";
  }

  private static Contest.Result take(Map<String, Contest.Result> results, String name) {
    return Objects.requireNonNull(results.remove(name));
  }

  private List<Row> rows(String query) {
    return spark.sql(query).collectAsList();
  }
}
