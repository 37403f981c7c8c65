package dev.sparklance.integration.harness;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Makes the test's JVM a Spark driver that has the bundle just as {@code --jars} gives it: in a
 * child class loader and in {@code spark.jars}, and on nobody's class path. Each test has a session
 * of its own. Executors do not have the tests' classes, so give them no lambdas.
 */
public final class SparkDriver implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback {
  /** One for the JVM, so that the native library is loaded once. */
  private static ClassLoader bundleLoader;

  /** One too, as Hadoop keeps objects of its clients in static fields. */
  private static ClassLoader cloudLoader;

  private final String master;
  private final Map<String, Object> settings;
  private boolean hasCloudClients;
  private ClassLoader loader;
  private SparkSession session;

  public SparkDriver(String master, Map<String, Object> settings) {
    this.master = master;
    this.settings = new HashMap<>(settings);
  }

  public static SparkDriver local(int threads) {
    return new SparkDriver("local[" + threads + "]", Map.of());
  }

  /** Two executor JVMs of 1 GB, with Kryo and speculation. */
  public static SparkDriver cluster() {
    return new SparkDriver(
        "local-cluster[2,1,1024]",
        Map.of(
            "spark.serializer",
            "org.apache.spark.serializer.KryoSerializer",
            "spark.speculation",
            true,
            // A retry would hide a task that fails only on its first use of an executor.
            "spark.task.maxFailures",
            1,
            "spark.scheduler.minRegisteredResourcesRatio",
            1.0,
            "spark.cores.max",
            2));
  }

  public SparkDriver with(String key, String value) {
    settings.put(key, value);
    return this;
  }

  /** Adds Hadoop's clients for S3 and Azure to the job's jars. */
  public SparkDriver withCloudClients() {
    hasCloudClients = true;
    return this;
  }

  /** Gives this test's session these settings. */
  public void set(Map<String, String> more) {
    more.forEach(session.conf()::set);
  }

  /** Gives this test's session a LanceCatalog. */
  public void addCatalog(String name, String root, Map<String, String> options) {
    String prefix = "spark.sql.catalog." + name;
    session.conf().set(prefix, "dev.sparklance.catalog.LanceCatalog");
    session.conf().set(prefix + ".root", root);
    options.forEach((key, value) -> session.conf().set(prefix + "." + key, value));
  }

  public SparkSession session() {
    return session;
  }

  /** Runs {@code statement.formatted(arguments)}, and returns its rows as "a|b". */
  @SuppressWarnings("AnnotateFormatMethod")
  public List<String> sql(String statement, Object... arguments) {
    return rows(session.sql(statement.formatted(arguments)));
  }

  /** Waits for the tasks of a job that failed or was cancelled, which outlive it. */
  public void awaitTasks() throws InterruptedException {
    while (Arrays.stream(session.sparkContext().statusTracker().getExecutorInfos())
        .anyMatch(executor -> executor.numRunningTasks() > 0)) {
      Thread.sleep(10);
    }
  }

  public static List<String> rows(Dataset<Row> query) {
    return query.collectAsList().stream().map(row -> row.mkString("|")).toList();
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    URL bundle = Project.bundle().toUri().toURL();
    if (bundleLoader == null) {
      bundleLoader = new URLClassLoader(new URL[] {bundle}, SparkDriver.class.getClassLoader());
    }
    List<URL> others = new ArrayList<>();
    for (Path jar : hasCloudClients ? Project.cloudClients() : List.<Path>of()) {
      others.add(jar.toUri().toURL());
    }
    if (hasCloudClients && cloudLoader == null) {
      cloudLoader = new URLClassLoader(others.toArray(URL[]::new), bundleLoader);
    }
    loader = hasCloudClients ? cloudLoader : bundleLoader;
    Thread.currentThread().setContextClassLoader(loader);
    session =
        SparkSession.builder()
            .master(master)
            .config(
                "spark.jars",
                Stream.concat(Stream.of(bundle), others.stream())
                    .map(URL::toString)
                    .collect(Collectors.joining(",")))
            .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 4)
            .config(settings)
            .getOrCreate();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Thread.currentThread().setContextClassLoader(loader);
    session = session.newSession();
    SparkSession.setActiveSession(session);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (session != null) {
      session.stop();
    }
    Thread.currentThread().setContextClassLoader(SparkDriver.class.getClassLoader());
  }
}
