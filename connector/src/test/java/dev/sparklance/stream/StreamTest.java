package dev.sparklance.stream;

import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/** Runs streams until they have caught up, always with the same checkpoint. */
abstract class StreamTest extends LanceTest {
  Dataset<Row> stream(String table, String... options) {
    DataStreamReader reader = spark.readStream();
    for (int i = 0; i < options.length; i += 2) {
      reader.option(options[i], options[i + 1]);
    }
    return reader.table("cat." + table);
  }

  DataStreamWriter<Row> once(Dataset<Row> rows) {
    return rows.writeStream()
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", path("checkpoint"));
  }

  void copy(Dataset<Row> rows, String table) throws Exception {
    once(rows).format("lance").toTable("cat." + table).awaitTermination();
  }

  /** The rows of each micro-batch that has any. */
  List<List<String>> batches(Dataset<Row> rows) throws Exception {
    List<List<String>> batches = new ArrayList<>();
    collecting(once(rows), batches).awaitTermination();
    return batches;
  }

  StreamingQuery collecting(DataStreamWriter<Row> writer, List<List<String>> batches)
      throws Exception {
    return writer
        .foreachBatch(
            (Dataset<Row> batch, Long id) -> {
              List<String> found = rows(batch);
              if (!found.isEmpty()) {
                batches.add(found);
              }
            })
        .start();
  }

  /** Leaves the checkpoint as a crash would, between the sink's commit and Spark's own. */
  void forgetBatch(int batch) throws IOException {
    Files.delete(dir.resolve("checkpoint/commits/" + batch));
    Files.deleteIfExists(dir.resolve("checkpoint/commits/." + batch + ".crc"));
  }

  void insert(String table, int... ids) {
    for (int id : ids) {
      sql("INSERT INTO cat.%s (id) VALUES (%d)".formatted(table, id));
    }
  }
}
