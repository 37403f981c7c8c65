package dev.sparklance.spark;

import org.apache.spark.package$;

/** Which Spark this is. */
public final class SparkRelease {
  private SparkRelease() {}

  public static boolean is40() {
    return version().startsWith("4.0.");
  }

  public static boolean isSupported() {
    return version().startsWith("4.");
  }

  /** Comes before any call that another Spark would answer with a linkage error. */
  public static void requireSupported() {
    if (!isSupported()) {
      throw refusal();
    }
  }

  public static UnsupportedOperationException refusal() {
    return new UnsupportedOperationException(
        "spark-lance needs Spark 4 with Scala 2.13, and this is Spark %s. Run the job on Spark 4."
            .formatted(version()));
  }

  private static String version() {
    return package$.MODULE$.SPARK_VERSION();
  }
}
