package dev.sparklance.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.lance.Dataset;

/** The driver's time to plan a query and to append a row, as fragments and versions pile up. */
public final class ScaleBenchmark {
  private static final List<Integer> COUNTS = List.of(1_000, 10_000);
  private static final int MOST_FRAGMENTS = 100_000;
  private static final int ROUNDS = 7;

  private ScaleBenchmark() {}

  public static void main(String[] args) throws IOException {
    Path root = Files.createTempDirectory("spark-lance-benchmark-");
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .getOrCreate()) {
      System.out.printf(
          "| Median ms | Plan a query | Plan another | Append a row |%n| --- | ---: | ---: | ---:"
              + " |%n");
      for (int count : ListUtils.union(COUNTS, List.of(MOST_FRAGMENTS))) {
        String path = root.resolve("fragments" + count).toString();
        spark.range(count).write().format("lance").option("max_rows_per_file", 1).save(path);
        measure(spark, path, count + " fragments");
      }
      String path = root.resolve("versions").toString();
      spark.range(1).write().format("lance").save(path);
      for (int count : COUNTS) {
        addVersions(path, count);
        measure(spark, path, count + " versions");
      }
    } finally {
      FileUtils.deleteQuietly(root.toFile());
    }
  }

  private static void addVersions(String path, int count) {
    try (Dataset table = Dataset.open().uri(path).build()) {
      while (table.version() < count) {
        table.delete("id < 0");
      }
    }
  }

  /** Each first plan follows an append, so that it finds nothing cached of its version. */
  private static void measure(SparkSession spark, String path, String name) {
    List<Double> plans = new ArrayList<>();
    List<Double> warmPlans = new ArrayList<>();
    List<Double> appends = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      spark.range(1).write().format("lance").mode("append").save(path);
      long appended = System.nanoTime();
      plans.add(plan(spark, path, "id > 5"));
      warmPlans.add(plan(spark, path, "id > 6"));
      appends.add((appended - start) / 1e6);
    }
    System.out.printf(
        Locale.ROOT,
        "| %s | %.0f | %.0f | %.0f |%n",
        name,
        new Measurement(plans).medianMillis(),
        new Measurement(warmPlans).medianMillis(),
        new Measurement(appends).medianMillis());
  }

  private static double plan(SparkSession spark, String path, String filter) {
    long start = System.nanoTime();
    spark.read().format("lance").load(path).where(filter).queryExecution().toRdd().partitions();
    return (System.nanoTime() - start) / 1e6;
  }
}
