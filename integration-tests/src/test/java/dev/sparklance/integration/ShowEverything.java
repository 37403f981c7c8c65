package dev.sparklance.integration;

import dev.sparklance.integration.harness.S3Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;

/**
 * Gives secrets in each way that users can, works with them, and shows all that Spark has to show.
 */
public final class ShowEverything {
  /** Spark's own rules would hide Amazon's secret key by its name, but not this one. */
  static final String ACCOUNT_KEY = "dummy-90d3c5aa";

  /** Part of a statement, which Spark records before the connector can refuse it. */
  static final String REFUSED_KEY = "dummy-52e8b6f4";

  private static final String ROOT = "s3://" + S3Proxy.BUCKET + "/lake";

  private interface Work {
    void run() throws Exception;
  }

  private ShowEverything() {}

  /** The arguments are the store's endpoint, and a directory for events and checkpoints. */
  public static void main(String[] arguments) throws Exception {
    Map<String, String> s3 =
        Map.of(
            "storage.aws_endpoint",
            arguments[0],
            "storage.aws_region",
            "us-east-1",
            "storage.allow_http",
            "true",
            "storage.aws_access_key_id",
            S3Proxy.ACCESS_KEY,
            "storage.aws_secret_access_key",
            S3Proxy.SECRET);
    SparkSession.Builder settings =
        SparkSession.builder()
            .config("spark.eventLog.enabled", true)
            .config("spark.eventLog.compress", false)
            .config("spark.eventLog.dir", arguments[1])
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.catalog.cat", "dev.sparklance.catalog.LanceCatalog")
            .config("spark.sql.catalog.cat.root", ROOT)
            .config("spark.hadoop.fs.s3a.secret.key", S3Proxy.SECRET);
    s3.forEach(
        (key, value) ->
            settings
                .config("spark.sql.catalog.cat." + key, value)
                .config("spark.lance." + key, value));
    SparkSession spark = settings.getOrCreate();
    // At DEBUG, Spark itself would log every setting of the builder here.
    spark.sharedState();
    spark.sparkContext().setLogLevel("DEBUG");

    Map<String, String> options = new HashMap<>(s3);
    options.put("azure_storage_account_key", ACCOUNT_KEY);
    options.put("storage.account_key", ACCOUNT_KEY);
    useOptions(spark, options, arguments[1] + "/checkpoint");
    useCatalog(spark);
    spark.conf().set("spark.lance.storage.account_key", ACCOUNT_KEY);
    spark.sql("SET").show(1000, false);
    spark.stop();
  }

  private static void useOptions(SparkSession spark, Map<String, String> storage, String checkpoint)
      throws Exception {
    String path = ROOT + "/by_path.lance";
    for (String mode : List.of("errorifexists", "overwrite", "append")) {
      spark.range(4).write().format("lance").options(storage).mode(mode).save(path);
    }
    Dataset<Row> rows = spark.read().format("lance").options(storage).load(path).where("id > 1");
    rows.explain("extended");
    rows.explain("formatted");
    rows.show();
    StreamingQuery copy =
        spark
            .readStream()
            .format("lance")
            .options(storage)
            .load(path)
            .writeStream()
            .format("lance")
            .options(storage)
            .option("checkpointLocation", checkpoint)
            .start(ROOT + "/copy.lance");
    copy.processAllAvailable();
    copy.explain(true);
    copy.stop();
    showFailure(() -> spark.range(1).write().format("lance").options(storage).save(path));
    showFailure(() -> spark.read().format("lance").options(storage).load(path + "-not").show());
    showFailure(() -> rows.select("nothing").show());
    showFailure(
        () ->
            spark
                .sql("SELECT 'x' other")
                .write()
                .format("lance")
                .options(storage)
                .mode("append")
                .save(path));
    showFailure(
        () ->
            spark
                .read()
                .format("lance")
                .options(storage)
                .option("storage.aws_secret_access_key", S3Proxy.SECRET + "-typo")
                .load(path)
                .show());
  }

  private static void useCatalog(SparkSession spark) {
    String table = "named";
    for (String statement :
        List.of(
            "CREATE TABLE cat.%s USING lance AS SELECT id FROM range(4)",
            "UPDATE cat.%s SET id = 7 WHERE id = 1",
            "CREATE INDEX by_id ON cat.%s (id)",
            "CALL cat.system.add_columns('%s', map('n', '-id'))",
            "CALL cat.system.create_branch('%s', 'dev')",
            "CALL cat.system.clone('%s', '%<s_clone')",
            "EXPLAIN EXTENDED DELETE FROM cat.%s WHERE id = 2",
            "EXPLAIN EXTENDED SELECT * FROM lance_changes('cat.%s', 1)",
            "DESCRIBE EXTENDED cat.%s",
            "SHOW CREATE TABLE cat.%s",
            "SHOW TBLPROPERTIES cat.%s_clone")) {
      spark.sql(statement.formatted(table)).show(1000, false);
    }
    showFailure(() -> spark.sql("INSERT INTO cat.%s VALUES (1)".formatted(table)));
    showFailure(
        () ->
            spark
                .range(1)
                .writeTo("cat.leaky")
                .tableProperty("storage.account_key", REFUSED_KEY)
                .createOrReplace());
  }

  private static void showFailure(Work work) {
    try {
      work.run();
    } catch (Exception e) {
      System.out.println("It failed:");
      e.printStackTrace(System.out);
    }
  }
}
