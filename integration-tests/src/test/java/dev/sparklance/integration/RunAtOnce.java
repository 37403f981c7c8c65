package dev.sparklance.integration;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Runs the SET statements among its arguments, and then all others at the same time. */
public final class RunAtOnce {
  private RunAtOnce() {}

  public static void main(String[] statements) throws InterruptedException {
    SparkSession spark = SparkSession.builder().getOrCreate();
    List<Thread> threads = new ArrayList<>();
    for (String statement : statements) {
      if (statement.startsWith("SET ")) {
        spark.sql(statement);
      } else {
        threads.add(new Thread(() -> spark.sql(statement)));
      }
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    spark.stop();
  }
}
