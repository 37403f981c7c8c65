package dev.sparklance.examples;

import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Keeps a Lance table of accounts in step with a stream of changes.
 *
 * <pre>
 * spark-submit --jars spark-lance-bundle.jar --class dev.sparklance.examples.Sync \
 *     spark-lance-examples.jar [CHANGES TABLE]
 * </pre>
 *
 * <p>CHANGES is a directory of JSON lines, and defaults to a sample. As in a database's log, {@code
 * seq} grows, and an account's changes never go back to an earlier file:
 *
 * <pre>
 * {"seq": 1, "op": "upsert", "id": 7, "plan": "free", "balance": 10.50}
 * {"seq": 2, "op": "delete", "id": 7}
 * </pre>
 *
 * <p>Each run applies the files that are new, one version for each, and ends. Its checkpoint is
 * TABLE.checkpoint. Without the trigger below, it would go on waiting for files.
 */
public final class Sync {
  private static final String CHANGE =
      "seq BIGINT, op STRING, id BIGINT, plan STRING, balance DECIMAL(12, 2)";

  private static final String CREATE =
      """
      CREATE TABLE IF NOT EXISTS %s
        (id BIGINT NOT NULL, plan STRING, balance DECIMAL(12, 2), seq BIGINT NOT NULL)
      USING lance
      """;

  /** MERGE takes one source row for each key. */
  private static final String LAST_CHANGES =
      """
      SELECT id, last.* FROM (
        SELECT id, max(struct(seq, op, plan, balance)) AS last FROM batch GROUP BY id)
      """;

  /** Spark may repeat a batch after a crash. Comparing seq makes the repeat change nothing. */
  private static final String MERGE =
      """
      MERGE INTO %s t USING last_changes c ON t.id = c.id
      WHEN MATCHED AND c.seq > t.seq AND c.op = 'delete' THEN DELETE
      WHEN MATCHED AND c.seq > t.seq THEN UPDATE SET *
      WHEN NOT MATCHED AND c.op = 'upsert' THEN INSERT *
      """;

  private static final String WELL_FORMED =
      """
      assert_true(seq IS NOT NULL AND id IS NOT NULL AND op IN ('upsert', 'delete'),
        'A change needs a seq, an id and the op upsert or delete: ' || to_json(struct(*))) IS NULL
      """;

  private Sync() {}

  public static void main(String[] args) throws Exception {
    Program.checkUsage(args, args.length == 0 || args.length == 2, "sync [CHANGES TABLE]");
    Program.run(
        "sync",
        spark ->
            sync(
                spark,
                args.length > 0 ? args[0] : SampleChanges.write(spark),
                args.length > 0 ? args[1] : Program.temporaryPath("accounts.lance")));
  }

  private static void sync(SparkSession spark, String changes, String path) throws Exception {
    Dataset<Row> stream =
        spark
            .readStream()
            .schema(CHANGE)
            .option("mode", "FAILFAST")
            .option("maxFilesPerTrigger", 1)
            .json(changes)
            .where(WELL_FORMED);
    String place = Program.qualified(spark, path);
    String table = Program.sqlName(place);
    spark.sql(CREATE.formatted(table));

    VoidFunction2<Dataset<Row>, Long> merge = (batch, number) -> merge(batch, table);
    stream
        .writeStream()
        .foreachBatch(merge)
        .option("checkpointLocation", place + ".checkpoint")
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();

    System.out.println(spark.table(table).count() + " accounts in " + place);
    spark
        .table(table + ".history")
        .select("version", "operation", "rows_inserted", "rows_updated", "rows_deleted")
        .show();
  }

  private static void merge(Dataset<Row> batch, String table) {
    SparkSession spark = batch.sparkSession();
    batch.createOrReplaceTempView("batch");
    // Cached, its keys can be read ahead of the MERGE, to skip the accounts that it leaves alone.
    Dataset<Row> lastChanges = spark.sql(LAST_CHANGES).cache();
    try {
      lastChanges.createOrReplaceTempView("last_changes");
      spark.sql(MERGE.formatted(table));
    } finally {
      lastChanges.unpersist();
    }
  }
}
