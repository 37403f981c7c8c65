package dev.sparklance.testing;

import java.util.concurrent.FutureTask;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Forces a race: the SQL function {@code meanwhile(x)} returns x, once a rival has finished. */
public final class Meanwhile {
  private static volatile FutureTask<Void> rival;

  private Meanwhile() {}

  /**
   * The rival runs when a task first calls the function, so between a statement's read and its
   * commit.
   */
  public static void register(SparkSession spark, Runnable action) {
    SparkSession other = spark.newSession();
    rival =
        new FutureTask<>(
            () -> {
              SparkSession.setActiveSession(other);
              action.run();
              return null;
            });
    spark.udf().register("meanwhile", (UDF1<Number, Long>) Meanwhile::await, DataTypes.LongType);
  }

  public static boolean hasRun() {
    return rival.isDone();
  }

  private static Long await(Number value) throws Exception {
    if (!rival.isDone()) {
      new Thread(rival).start();
    }
    rival.get();
    return value == null ? null : value.longValue();
  }
}
