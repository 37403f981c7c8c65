package dev.sparklance.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.catalog.LanceCatalog;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Gives each test a session of its own on one shared Spark, with the catalog {@code cat} in a fresh
 * directory.
 */
public abstract class LanceTest {
  private static final SparkSession SHARED = start();

  @TempDir protected Path dir;
  protected SparkSession spark;

  private static SparkSession start() {
    try {
      return SparkSession.builder()
          .master("local[4,2]")
          .config("spark.ui.enabled", "false")
          .config("spark.default.parallelism", "2")
          .config("spark.sql.shuffle.partitions", "2")
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.datetime.java8API.enabled", "true")
          .config("spark.sql.artifact.isolation.enabled", "false")
          .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
          .config("spark.sql.warehouse.dir", Files.createTempDirectory("warehouse").toString())
          .getOrCreate();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @BeforeEach
  void openSession() {
    spark = newSession();
    SparkSession.setActiveSession(spark);
  }

  @AfterEach
  void clearCache() {
    spark.catalog().clearCache();
  }

  protected SparkSession newSession() {
    SparkSession session = SHARED.newSession();
    session.conf().set("spark.sql.catalog.cat", LanceCatalog.class.getName());
    session.conf().set("spark.sql.catalog.cat.root", dir.resolve("root").toString());
    return session;
  }

  /** A path in this test's directory. */
  protected String path(String name) {
    return dir.resolve(name).toString();
  }

  /** Where the catalog keeps a table of its default namespace. */
  protected String pathOf(String table) {
    return path("root/" + table + ".lance");
  }

  protected Dataset<Row> load(String path) {
    return spark.read().format("lance").load(path);
  }

  protected DataFrameWriter<Row> writer(String query) {
    return spark.sql(query).write().format("lance");
  }

  protected void sql(String... statements) {
    Arrays.stream(statements).forEach(spark::sql);
  }

  /** The rows as text, in the notation of the SQL cases, sorted. */
  protected static List<String> rows(Dataset<Row> frame) {
    return ordered(frame).stream().sorted().toList();
  }

  protected List<String> rows(String query) {
    return rows(spark.sql(query));
  }

  protected static List<String> ordered(Dataset<Row> frame) {
    return frame.collectAsList().stream().map(row -> RunCases.fields(row, "|")).toList();
  }

  protected List<String> ordered(String query) {
    return ordered(spark.sql(query));
  }

  protected String plan(String query) {
    return spark.sql(query).queryExecution().executedPlan().toString();
  }

  /** Runs a write, and returns the metrics that Spark's UI shows for it. */
  protected Map<String, Long> metricsOf(String statement) {
    SparkPlan write =
        ((CommandResultExec) spark.sql(statement).queryExecution().executedPlan())
            .commandPhysicalPlan();
    Map<String, Long> values = new HashMap<>();
    CollectionConverters.asJava(write.metrics())
        .forEach((name, metric) -> values.put(name, metric.value()));
    return values;
  }

  protected static Snapshot snapshot(String path) {
    return Snapshot.latest(TableRef.atPath(path, StorageOptions.NONE));
  }

  protected long version(String table) {
    return snapshot(pathOf(table)).version();
  }

  /** The files under a directory, by their paths within it. */
  protected static List<String> files(String directory) throws IOException {
    if (!Files.exists(Path.of(directory))) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(Path.of(directory))) {
      return all.filter(Files::isRegularFile)
          .map(file -> Path.of(directory).relativize(file).toString())
          .sorted()
          .toList();
    }
  }

  /**
   * Asserts that a call fails, and goes on to assert on the messages of the failure and its causes.
   */
  protected static AbstractStringAssert<?> assertFails(ThrowableAssert.ThrowingCallable call) {
    Throwable failure = catchThrowable(call);
    assertThat(failure).as("the failure").isNotNull();
    return assertThat(
        ExceptionUtils.getThrowableList(failure).stream()
            .map(Throwable::toString)
            .collect(Collectors.joining("\n")));
  }

  protected AbstractStringAssert<?> assertFails(String statement) {
    return assertFails(() -> spark.sql(statement).collect());
  }
}
