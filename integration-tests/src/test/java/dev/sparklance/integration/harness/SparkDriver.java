package dev.sparklance.integration.harness;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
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

  private final String master;
  private final Map<String, Object> settings;
  private SparkSession session;

  public SparkDriver(String master, Map<String, Object> settings) {
    this.master = master;
    this.settings = settings;
  }

  public static SparkDriver local(int threads) {
    return new SparkDriver("local[" + threads + "]", Map.of());
  }

  public SparkSession session() {
    return session;
  }

  /** Runs {@code statement.formatted(arguments)}, and returns its rows as "a|b". */
  @SuppressWarnings("AnnotateFormatMethod")
  public List<String> sql(String statement, Object... arguments) {
    return rows(session.sql(statement.formatted(arguments)));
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
    Thread.currentThread().setContextClassLoader(bundleLoader);
    session =
        SparkSession.builder()
            .master(master)
            .config("spark.jars", bundle.toString())
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 4)
            .config(settings)
            .getOrCreate();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Thread.currentThread().setContextClassLoader(bundleLoader);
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
