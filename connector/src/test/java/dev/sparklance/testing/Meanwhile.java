package dev.sparklance.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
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

  /** Waits for the rival, which the statement may have failed ahead of. */
  public static void awaitRival() {
    assertThat(rival).as("the rival").succeedsWithin(Duration.ofMinutes(1));
  }

  private static Long await(Number value) throws Exception {
    if (!rival.isDone()) {
      new Thread(rival).start();
    }
    rival.get();
    return value == null ? null : value.longValue();
  }
}
