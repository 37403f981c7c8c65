package dev.sparklance.examples;

import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A daily pipeline, from raw orders to an audited table of totals. Killed at any moment and started
 * again, it ends with the same tables.
 *
 * <pre>
 * spark-submit --jars spark-lance-bundle.jar --class dev.sparklance.examples.Pipeline \
 *     spark-lance-examples.jar [DIRECTORY]
 * </pre>
 *
 * <p>The directory gets the tables {@code bronze}, {@code silver} and {@code gold}, and the
 * checkpoints. The orders are a sample of three days, whose columns drift.
 */
public final class Pipeline {
  private static final int DAYS = 3;
  private static final String ERASED_CUSTOMER = "customer-13@example.com";

  /** Half of a day's orders correct those of the day before. */
  private static final String ORDERS =
      """
      SELECT id, concat('customer-', id %% 50, '@example.com') AS customer, id %% 90 + %1$d AS amount, %1$d AS day %2$s
      FROM range(%1$d * 500, %1$d * 500 + 1000, 1, 1)
      """;

  private static final String UPSERT =
      """
      MERGE INTO lake.silver t USING (SELECT id, customer, amount FROM batch WHERE _change_type = 'insert') s ON t.id = s.id
      WHEN MATCHED THEN UPDATE SET t.amount = s.amount
      WHEN NOT MATCHED THEN INSERT (id, customer, amount) VALUES (s.id, s.customer, s.amount)
      """;

  private final SparkSession spark;
  private final String directory;

  private Pipeline(SparkSession spark, String directory) {
    this.spark = spark;
    this.directory = directory;
    spark.conf().set("spark.sql.catalog.lake", "dev.sparklance.catalog.LanceCatalog");
    spark.conf().set("spark.sql.catalog.lake.root", directory);
    spark.conf().set("spark.sql.shuffle.partitions", spark.sparkContext().defaultParallelism());
    spark.sql("USE lake.default");
  }

  public static void main(String[] args) throws Exception {
    Program.checkUsage(args, args.length <= 1, "pipeline [DIRECTORY]");
    Program.run(
        "run the pipeline",
        spark -> {
          Pipeline pipeline =
              new Pipeline(
                  spark,
                  Program.qualified(
                      spark, args.length > 0 ? args[0] : Program.temporaryPath("lake")));
          pipeline.loadBronze();
          pipeline.followInSilver();
          pipeline.backfill();
          pipeline.erase();
          pipeline.publishGold();
          spark.sql("SELECT * FROM gold ORDER BY total DESC, customer").show(5, false);
          System.out.println("The tables are in " + pipeline.directory);
        });
  }

  /** The day numbers each write, so a day that is in the table is not loaded again. */
  private void loadBronze() {
    for (int day = 1; day <= DAYS; day++) {
      String drift =
          List.of(
                  ", NULL AS coupon",
                  ", 'SPRING' AS coupon",
                  ", named_struct('os', 'ios') AS device")
              .get(day - 1);
      spark
          .sql(ORDERS.formatted(day, drift))
          .write()
          .format("lance")
          .option("mergeSchema", true)
          .option("txnAppId", "orders")
          .option("txnVersion", day)
          .mode("append")
          .saveAsTable("bronze");
    }
  }

  /**
   * Keeps each order's latest amount. The batch numbers each MERGE, since Spark repeats a batch
   * after a crash.
   */
  private void followInSilver() throws Exception {
    if (isErased()) {
      return;
    }
    spark.sql(
        """
        CREATE TABLE IF NOT EXISTS silver (id BIGINT, customer STRING, amount BIGINT) USING lance
        TBLPROPERTIES ('spark.constraint.positive' = 'amount > 0', auto_compact = true)
        """);
    VoidFunction2<Dataset<Row>, Long> merge =
        (batch, number) -> {
          SparkSession session = batch.sparkSession();
          batch.createOrReplaceTempView("batch");
          session.conf().set("spark.lance.txnAppId", "silver");
          session.conf().set("spark.lance.txnVersion", number);
          session.sql(UPSERT);
        };
    spark
        .readStream()
        .option("changes", true)
        .option("starting_version", 1)
        .option("max_versions_per_trigger", 1)
        .table("bronze")
        .writeStream()
        .foreachBatch(merge)
        .option("checkpointLocation", directory + "/checkpoints/silver")
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
  }

  /** The hash stands in for a model that takes hours. */
  private void backfill() {
    if (!List.of(spark.table("silver").columns()).contains("score")) {
      spark.sql(
          "CALL system.add_columns('silver', map('score', 'pmod(hash(id), 100)'), checkpoint =>"
              + " :directory)",
          Map.of("directory", directory + "/checkpoints/score"));
    }
  }

  /**
   * A purge removes the versions that a stream has yet to read, so it comes last, once the stream
   * is done.
   */
  private void erase() {
    for (String table : List.of("bronze", "silver")) {
      spark.sql(
          "DELETE FROM %s WHERE customer = :customer".formatted(table),
          Map.of("customer", ERASED_CUSTOMER));
      spark.sql("CALL system.purge_deleted('%s')".formatted(table));
    }
  }

  private boolean isErased() {
    return spark
        .table("bronze")
        .where(functions.col("customer").equalTo(ERASED_CUSTOMER))
        .isEmpty();
  }

  /** Readers of gold see the new totals only once they have passed the audit. */
  private void publishGold() {
    spark.sql("CREATE TABLE IF NOT EXISTS gold (customer STRING, total BIGINT) USING lance");
    if (!spark.table("gold.branches").isEmpty()) {
      spark.sql("CALL system.drop_branch('gold', 'audit')");
    }
    spark.sql("CALL system.create_branch('gold', 'audit')");
    spark.sql(
        "INSERT OVERWRITE gold.branch_audit SELECT customer, sum(amount) FROM silver GROUP BY"
            + " customer");
    spark
        .sql(
            """
            SELECT assert_true(sum(total) = (SELECT sum(amount) FROM silver), 'The totals do not add up.')
            FROM gold VERSION AS OF 'audit'
            """)
        .collect();
    spark.sql("CALL system.publish_branch('gold', 'audit')");
    spark.sql("CALL system.drop_branch('gold', 'audit')");
  }
}
