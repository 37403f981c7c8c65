package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.floor.LanceAlone;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.streaming.DataStreamWriter;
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

  static final Step STREAM =
      Step.action(
          (table, round) -> {
            try {
              stream(table, table.format().provider(), round)
                  .toTable(table.name())
                  .awaitTermination();
            } catch (StreamingQueryException | TimeoutException e) {
              throw new IllegalStateException("The stream to " + table.name() + " failed", e);
            }
          });

  static final Floors FLOORS =
      new Floors(
          (lance, round) -> () -> stream(lance, "noop", round).start().awaitTermination(),
          (lance, round) ->
              LanceAlone.append(
                  Scratch.save(lance, source(lance).limit(ROWS_PER_BATCH), Map.of()),
                  BATCHES,
                  Scratch.copy(lance)));

  private SmallCommits() {}

  private static DataStreamWriter<Row> stream(Table table, String sink, int round) {
    return table
        .spark()
        .readStream()
        .schema(source(table).schema())
        .option("maxFilesPerTrigger", 1)
        .parquet(input(table))
        .writeStream()
        .format(sink)
        .option("checkpointLocation", "%s/checkpoints/%s_%d".formatted(table.root(), sink, round))
        .trigger(Trigger.AvailableNow());
  }

  private static Dataset<Row> source(Table table) {
    return table.spark().table(table.source().view());
  }

  private static String input(Table table) {
    return table.root() + "/stream_input";
  }
}
