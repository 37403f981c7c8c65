package dev.sparklance.integration;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** Streams one table into another, a version to a batch, until it has caught up. */
public final class CopyStream {
  private CopyStream() {}

  /** The arguments are the paths of the source, the sink and the checkpoint. */
  public static void main(String[] arguments) throws Exception {
    SparkSession spark = SparkSession.builder().getOrCreate();
    spark
        .readStream()
        .format("lance")
        .option("starting_version", 1)
        .option("max_versions_per_trigger", 1)
        .load(arguments[0])
        .writeStream()
        .format("lance")
        .option("checkpointLocation", arguments[2])
        .trigger(Trigger.AvailableNow())
        .start(arguments[1])
        .awaitTermination();
    spark.stop();
  }
}
