package dev.sparklance.spark;

import org.apache.spark.package$;

/** Which Spark this is. */
public final class SparkRelease {
  private SparkRelease() {}

  public static boolean is40() {
    return package$.MODULE$.SPARK_VERSION().startsWith("4.0.");
  }
}
