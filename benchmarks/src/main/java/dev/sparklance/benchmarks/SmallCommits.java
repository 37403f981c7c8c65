package dev.sparklance.benchmarks;

import java.nio.file.Path;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** A stream that appends 100 small Parquet files to a table, each as a micro-batch. */
final class SmallCommits {
  private static final int BATCHES = 100;
  private static final int ROWS_PER_BATCH = 100;

  /** Writes the files once for all formats. */
  static final Step WRITE_INPUT =
      Step.action(
          (table, round) ->
              source(table)
                  .limit(BATCHES * ROWS_PER_BATCH)
                  .repartition(BATCHES)
                  .write()
                  .mode(SaveMode.Ignore)
                  .parquet(input(table)));

  static final Step STREAM = Step.action(SmallCommits::stream);

  private SmallCommits() {}

  private static void stream(Table table, int round) {
    Path checkpoint = table.root().resolve("checkpoints/" + table.shortName() + "_" + round);
    try {
      table
          .spark()
          .readStream()
          .schema(source(table).schema())
          .option("maxFilesPerTrigger", 1)
          .parquet(input(table))
          .writeStream()
          .format(table.format().provider())
          .option("checkpointLocation", checkpoint.toString())
          .trigger(Trigger.AvailableNow())
          .toTable(table.name())
          .awaitTermination();
    } catch (StreamingQueryException | TimeoutException e) {
      throw new IllegalStateException("The stream to " + table.name() + " failed", e);
    }
  }

  private static Dataset<Row> source(Table table) {
    return table.spark().table(table.source().view());
  }

  private static String input(Table table) {
    return table.root().resolve("stream_input").toString();
  }
}
