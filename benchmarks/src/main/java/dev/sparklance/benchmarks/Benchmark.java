package dev.sparklance.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.spark.sql.SparkSession;

/** Runs {@link Workloads} in one Spark. Progress goes to stderr, and the report to stdout. */
public final class Benchmark {
  private static final int CORES = 2;
  private static final String MASTER = "local[" + CORES + "]";

  private final SparkSession spark;
  private final Path root;
  private final Arguments arguments;
  private final Report report = new Report();

  private Benchmark(SparkSession spark, Path root, Arguments arguments) {
    this.spark = spark;
    this.root = root;
    this.arguments = arguments;
  }

  public static void main(String[] args) throws IOException {
    if (List.of(args).contains("--help")) {
      System.out.println(Arguments.usage());
      return;
    }
    Arguments arguments;
    try {
      arguments = Arguments.parse(args);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n\n" + Arguments.usage());
      System.exit(2);
      return;
    }
    Path root = Files.createTempDirectory("spark-lance-benchmark-");
    // A hook, so that an interrupted run leaves no gigabytes behind. Priority 0 runs after Spark's.
    ShutdownHookManager.get().addShutdownHook(() -> FileUtils.deleteQuietly(root.toFile()), 0);
    try (SparkSession spark = startSpark(root)) {
      new Benchmark(spark, root, arguments).run();
    }
  }

  private static SparkSession startSpark(Path root) {
    return SparkSession.builder()
        .master(MASTER)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", false)
        // These default to 200 and 50, for clusters. Here Delta would spend seconds on empty tasks.
        .config("spark.sql.shuffle.partitions", CORES)
        .config("spark.databricks.delta.snapshotPartitions", CORES)
        // Decompressing the cached sources would be timed as part of every write.
        .config("spark.sql.inMemoryColumnarStorage.compressed", false)
        .config(Format.sparkSettings(root))
        .getOrCreate();
  }

  private void run() {
    arguments.workloads().forEach(this::measure);
    System.out.printf(
        "Spark %s on %s, Java %s, %s %s, %d cores%n%n%s",
        spark.version(),
        MASTER,
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors(),
        report.markdown());
  }

  private void measure(Workload workload) {
    List<Table> tables =
        arguments.formats().stream()
            .filter(workload.target().formats()::contains)
            .map(format -> table(workload, format))
            .toList();
    if (tables.isEmpty()) {
      return;
    }
    System.err.printf(
        "%s (%d s into the run)%n",
        workload.name(), ManagementFactory.getRuntimeMXBean().getUptime() / 1000);
    workload.source().load(spark);
    Map<Format, Measurement> results =
        new Trial(workload, tables).run(arguments.warmUp(), arguments.measured());
    results.forEach(
        (format, result) ->
            System.err.printf(
                "  %-8s%s ms%n",
                format.title(), result.millis().stream().map(Math::round).toList()));
    report.add(workload, results);
    if (!workload.sharesTable()) {
      tables.forEach(Table::drop);
    }
  }

  private Table table(Workload workload, Format format) {
    String owner = workload.sharesTable() ? workload.source().name() : workload.name();
    String name = format.provider() + "_" + owner.toLowerCase(Locale.ROOT).replaceAll("\\W+", "_");
    return new Table(spark, root, format, workload.source(), name);
  }
}
