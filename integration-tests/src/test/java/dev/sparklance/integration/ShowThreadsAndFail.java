package dev.sparklance.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Prints the size of lance-core's CPU pool in each JVM, and then dies with its logging off. */
public final class ShowThreadsAndFail {
  private ShowThreadsAndFail() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark.range(1).write().format("lance").save(args[0]);
      MapFunction<Row, String> ofExecutor = row -> threads();
      System.out.println("driver " + threads());
      System.out.println(
          "executor "
              + spark
                  .read()
                  .format("lance")
                  .load(args[0])
                  .map(ofExecutor, Encoders.STRING())
                  .first());
      spark.sparkContext().setLogLevel("OFF");
    }
    throw new IllegalStateException("the user's own mistake");
  }

  /**
   * The JVM's own view of its environment dates from its start, but a child gets the current one.
   */
  private static String threads() throws IOException {
    Process child = new ProcessBuilder("printenv", "LANCE_CPU_THREADS").start();
    return new String(child.getInputStream().readAllBytes(), UTF_8).strip();
  }
}
