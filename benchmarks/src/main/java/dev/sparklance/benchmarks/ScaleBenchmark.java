package dev.sparklance.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.lance.Dataset;

/** The driver's time to plan a query and to append a row, as fragments and versions pile up. */
public final class ScaleBenchmark {
  private static final List<Integer> COUNTS = List.of(1_000, 10_000);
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
      System.out.printf("| Median ms | Plan a query | Append a row |%n| --- | ---: | ---: |%n");
      for (int count : COUNTS) {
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

  /** Each plan follows an append, so that it finds nothing cached. */
  private static void measure(SparkSession spark, String path, String name) {
    List<Double> plans = new ArrayList<>();
    List<Double> appends = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      spark.range(1).write().format("lance").mode("append").save(path);
      long appended = System.nanoTime();
      spark.read().format("lance").load(path).where("id > 5").queryExecution().toRdd().partitions();
      plans.add((System.nanoTime() - appended) / 1e6);
      appends.add((appended - start) / 1e6);
    }
    System.out.printf(
        Locale.ROOT,
        "| %s | %.0f | %.0f |%n",
        name,
        new Measurement(plans).medianMillis(),
        new Measurement(appends).medianMillis());
  }
}
