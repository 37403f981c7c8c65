package dev.sparklance.examples;

import java.io.IOException;
import java.nio.file.Files;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;

/** What the examples share: a session, a place for their tables, and failures in plain words. */
final class Program {
  interface Body {
    void run(SparkSession spark) throws Exception;
  }

  private Program() {}

  /** {@code verb} names the application, and says what could not be done. */
  static void run(String verb, Body body) throws Exception {
    try (SparkSession spark = SparkSession.builder().appName(verb).getOrCreate()) {
      body.run(spark);
    } catch (Exception e) {
      if (!(e instanceof SparkThrowable
          || e instanceof IOException
          || e instanceof IllegalArgumentException)) {
        throw e;
      }
      report(verb, e);
      System.exit(1);
    }
  }

  /** Ends the program with its usage, unless the arguments are acceptable in number and no flag. */
  static void checkUsage(String[] args, boolean rightCount, String usage) {
    if (!rightCount || (args.length > 0 && args[0].startsWith("-"))) {
      System.err.println("usage: " + usage);
      System.exit(2);
    }
  }

  /** A path in a new temporary directory on the driver. */
  static String temporaryPath(String name) throws IOException {
    return "file:" + Files.createTempDirectory("spark-lance-").resolve(name);
  }

  /** A path as Spark reads it, absolute and with its scheme. */
  static String qualified(SparkSession spark, String path) throws IOException {
    var given = new org.apache.hadoop.fs.Path(path);
    // Lance reaches an object store without Hadoop, which may have no client for it.
    return given.toUri().getScheme() != null
        ? given.toString()
        : given
            .getFileSystem(spark.sparkContext().hadoopConfiguration())
            .makeQualified(given)
            .toString();
  }

  /** What SQL calls the table at a qualified path. */
  static String sqlName(String path) {
    return "lance." + QuotingUtils.quoteIdentifier(path);
  }

  /** Spark names the file in one exception, and what is wrong with it in that one's causes. */
  private static void report(String verb, Throwable failure) {
    System.err.println("Cannot " + verb + ":");
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String.valueOf(cause.getMessage())
          .lines()
          .findFirst()
          .ifPresent(line -> System.err.println("  " + line));
    }
  }
}
