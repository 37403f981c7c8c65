package dev.sparklance.benchmarks.search;

import dev.sparklance.benchmarks.Bench;
import dev.sparklance.catalog.LanceCatalog;
import dev.sparklance.engine.index.Blas;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Indexes and search beside their peers. Progress goes to stderr, and the report to stdout. */
public final class SearchBenchmark {
  private static final int CLUSTERED_ROWS = 1_000_000;

  /** As many as two cores embed in a quarter of an hour, which is nearly all that WordNet has. */
  private static final int TEXTS = 265_000;

  private static final List<String> CORPORA = List.of("clusters", "wordnet");
  private static final List<String> PARTS =
      ListUtils.union(List.of("join", "single", "duplicates"), Builds.TYPES);

  /** These run only when named: the quick half of {@code join}, and what needs a small heap. */
  private static final List<String> EXTRA_PARTS = List.of("indexed_join", "memory");

  private SearchBenchmark() {}

  /** The arguments are the directory that keeps embeddings between runs, then what to run alone. */
  public static void main(String[] args) throws IOException {
    List<String> chosen = List.of(args).subList(1, args.length);
    List<String> corpora = chosen.stream().filter(CORPORA::contains).toList();
    List<String> parts = ListUtils.removeAll(chosen, CORPORA);
    if (!parts.stream().allMatch(part -> PARTS.contains(part) || EXTRA_PARTS.contains(part))) {
      System.err.printf(
          "usage: benchmarks/run search [NAME...], with names among %s, %s and %s%n",
          CORPORA, PARTS, EXTRA_PARTS);
      System.exit(2);
    }
    Path root = Bench.temporaryDirectory();
    Results results = new Results();
    try (SparkSession spark =
        Bench.builder()
            .config("spark.sql.warehouse.dir", root.resolve("warehouse").toString())
            .config("spark.sql.catalog.cat", LanceCatalog.class.getName())
            .config("spark.sql.catalog.cat.root", root.toString())
            .getOrCreate()) {
      for (String name : corpora.isEmpty() ? CORPORA : corpora) {
        Corpus corpus =
            name.equals("clusters")
                ? clusters(spark, root)
                : wordnet(spark, root, Path.of(args[0]));
        for (String part : parts.isEmpty() ? PARTS : parts) {
          run(corpus, part, results);
        }
      }
      System.out.printf("%s, %s%n%n%s", Bench.describe(spark), Blas.name(), results);
    }
  }

  private static void run(Corpus corpus, String part, Results results) throws IOException {
    System.err.printf("%s: %s%n", corpus.name(), part);
    switch (part) {
      case "join" -> new Joins(corpus, results).exact();
      case "memory" -> new Growth(corpus).run();
      case "indexed_join" -> new Joins(corpus, results).indexed(OptionalDouble.empty());
      case "single" -> new SingleQueries(corpus, results).run();
      case "duplicates" -> {
        // Only there are the true pairs known.
        if (corpus.name().equals("clusters")) {
          new Duplicates(corpus, results).run();
        }
      }
      default -> new Builds(corpus, results).run(part);
    }
  }

  private static Corpus clusters(SparkSession spark, Path root) {
    return Corpus.create(
        "clusters",
        Clusters.DIMENSION,
        Clusters.rows(spark, 0, CLUSTERED_ROWS),
        Clusters.rows(spark, CLUSTERED_ROWS, CLUSTERED_ROWS + Corpus.QUERIES),
        root);
  }

  private static Corpus wordnet(SparkSession spark, Path root, Path cache) throws IOException {
    Dataset<Row> texts = Glosses.load(spark, cache, TEXTS);
    int step = TEXTS / Corpus.QUERIES;
    String isQuery = "id %% %d = 0 AND id < %d".formatted(step, step * Corpus.QUERIES);
    return Corpus.create(
        "wordnet",
        Glosses.DIMENSION,
        texts.where("NOT (%s)".formatted(isQuery)),
        texts.where(isQuery),
        root);
  }
}
