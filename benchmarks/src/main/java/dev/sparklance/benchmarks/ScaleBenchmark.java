package dev.sparklance.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.SparkSession;
import org.lance.Dataset;

/** The driver's time to plan a query and to append a row, as fragments and versions pile up. */
public final class ScaleBenchmark {
  private static final List<Integer> COUNTS = List.of(1_000, 10_000);
  private static final int MOST_FRAGMENTS = 100_000;
  private static final int ROUNDS = 7;

  private ScaleBenchmark() {}

  public static void main(String[] args) throws IOException {
    Path root = Bench.temporaryDirectory();
    try (SparkSession spark = Bench.builder().getOrCreate()) {
      MarkdownTable report =
          new MarkdownTable(List.of("Median ms", "Plan a query", "Plan another", "Append a row"));
      for (int count : ListUtils.union(COUNTS, List.of(MOST_FRAGMENTS))) {
        String path = root.resolve("fragments" + count).toString();
        spark.range(count).write().format("lance").option("max_rows_per_file", 1).save(path);
        report.add(measure(spark, path, MarkdownTable.number(count) + " fragments"));
      }
      String path = root.resolve("versions").toString();
      spark.range(1).write().format("lance").save(path);
      for (int count : COUNTS) {
        addVersions(path, count);
        report.add(measure(spark, path, MarkdownTable.number(count) + " versions"));
      }
      System.out.printf("%s%n%n%s", Bench.describe(spark), report);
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
  private static List<String> measure(SparkSession spark, String path, String name) {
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
    return List.of(
        name,
        MarkdownTable.number(new Measurement(plans).medianMillis()),
        MarkdownTable.number(new Measurement(warmPlans).medianMillis()),
        MarkdownTable.number(new Measurement(appends).medianMillis()));
  }

  private static double plan(SparkSession spark, String path, String filter) {
    long start = System.nanoTime();
    spark.read().format("lance").load(path).where(filter).queryExecution().toRdd().partitions();
    return (System.nanoTime() - start) / 1e6;
  }
}
