package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.floor.MemoryCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.spark.sql.SparkSession;

/** The Spark, and the directory, that a benchmark runs in. */
public final class Bench {
  private static final int CORES = 2;
  private static final String MASTER = "local[" + CORES + "]";

  private Bench() {}

  public static Path temporaryDirectory() throws IOException {
    Path root = Files.createTempDirectory("spark-lance-benchmark-");
    // A hook, so that an interrupted run leaves no gigabytes behind. Priority 0 runs after Spark's.
    ShutdownHookManager.get().addShutdownHook(() -> FileUtils.deleteQuietly(root.toFile()), 0);
    return root;
  }

  /** A Spark on the benchmarks' cores, without the other formats. */
  public static SparkSession.Builder builder() {
    return SparkSession.builder()
        .master(MASTER)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", false)
        // This defaults to 200, for clusters.
        .config("spark.sql.shuffle.partitions", CORES);
  }

  /** One Spark for every format, with all tables under {@code root}. */
  static SparkSession startSpark(String root, Map<String, Object> settings) {
    SparkSession spark =
        builder()
            // With its default of 50, Delta would spend seconds on empty tasks.

            .config("spark.databricks.delta.snapshotPartitions", CORES)
            // Decompressing the cached sources would be timed as part of every write.
            .config("spark.sql.inMemoryColumnarStorage.compressed", false)
            // For the checksum of a table.
            .config("spark.sql.legacy.allowHashOnMapType", true)
            .config("spark.sql.catalog." + MemoryCatalog.NAME, MemoryCatalog.class.getName())
            .config(Format.sparkSettings(root))
            .config(settings)
            .getOrCreate();
    for (Format format : List.of(Format.PARQUET, Format.DELTA)) {
      spark.sql("CREATE NAMESPACE IF NOT EXISTS " + format.namespace());
    }
    return spark;
  }

  public static String describe(SparkSession spark) {
    return "Spark %s on %s, Java %s, %s %s, %d cores"
        .formatted(
            spark.version(),
            MASTER,
            System.getProperty("java.version"),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors());
  }
}
