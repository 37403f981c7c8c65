package dev.sparklance.integration;

import dev.sparklance.integration.harness.S3Proxy;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;

/** Reaches stores in every way that the connector can, each with settings of the job's own. */
public final class ReachEveryStore {
  static final String KMS_KEY = "dummy-kms-key";
  static final String BLOB_KEY_ID = "blob-id";
  static final String ROOT = "s3a://" + S3Proxy.BUCKET;

  private ReachEveryStore() {}

  /** The arguments are the endpoint of the job's store, and a local directory. */
  public static void main(String[] arguments) {
    String endpoint = arguments[0];
    SparkSession spark =
        SparkSession.builder()
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.hadoop.fs.s3a.access.key", S3Proxy.ACCESS_KEY)
            .config("spark.hadoop.fs.s3a.secret.key", S3Proxy.SECRET)
            .config("spark.hadoop.fs.s3a.endpoint", endpoint)
            .config("spark.hadoop.fs.s3a.endpoint.region", "us-east-1")
            .config("spark.hadoop.fs.s3a.server-side-encryption-algorithm", "SSE-KMS")
            .config("spark.hadoop.fs.s3a.bucket." + S3Proxy.BUCKET + ".encryption.key", KMS_KEY)
            .config("spark.hadoop.fs.s3a.bucket.films.access.key", BLOB_KEY_ID)
            .config("spark.hadoop.fs.s3a.bucket.films.secret.key", "dummy")
            .config("spark.sql.catalog.cat", "dev.sparklance.catalog.LanceCatalog")
            .config("spark.sql.catalog.cat.root", ROOT + "/lake")
            .getOrCreate();
    useCatalog(spark);
    useOptions(spark, endpoint);
    useBlobs(spark, arguments[1]);
    tryOtherStores(spark, endpoint);
    for (String key : List.of("access.key", "secret.key", "endpoint")) {
      spark.sparkContext().hadoopConfiguration().unset("fs.s3a." + key);
    }
    tryToRead(spark, ROOT + "/of_the_environment", Map.of());
    spark.stop();
  }

  private static void useCatalog(SparkSession spark) {
    List.of(
            "CREATE NAMESPACE cat.db",
            "CREATE TABLE cat.db.t USING lance AS SELECT id, 'w' || id s FROM range(0, 9, 1, 2)",
            "CREATE INDEX by_id ON cat.db.t USING btree (id)",
            "CREATE INDEX words ON cat.db.t USING fts (s)",
            "DELETE FROM cat.db.t WHERE id = 0",
            "CALL cat.system.add_columns('db.t', map('n', '-id'))",
            "CALL cat.system.compact('db.t')",
            "CALL cat.system.create_branch('db.t', 'dev')",
            "INSERT INTO cat.db.t.branch_dev VALUES (9, 'w9', -9)",
            "CALL cat.system.clone('db.t', 'twin')",
            "CALL cat.system.cleanup('db.t', retain_last => 1)")
        .forEach(spark::sql);
    show(spark, "SELECT sum(n) FROM cat.db.t.branch_dev");
    show(spark, "SELECT id FROM text_search('cat.twin', 'w3', 1)");
    List.of("DROP TABLE cat.twin", "DROP NAMESPACE cat.db CASCADE").forEach(spark::sql);
  }

  /** Lance's options under their rarer names, and S3A's, over a session that has others. */
  private static void useOptions(SparkSession shared, String endpoint) {
    SparkSession spark = shared.newSession();
    spark.conf().set("fs.s3a.encryption.algorithm", "AES256");
    for (int run = 0; run < 2; run++) {
      spark
          .range(3)
          .writeTo("cat.t")
          .option("fs.s3a.encryption.algorithm", "SSE-KMS")
          .createOrReplace();
    }
    spark.conf().set("fs.s3a.access.key", "session-id");
    Map<String, String> lances =
        Map.of(
            "storage.endpoint_url",
            endpoint,
            "aws_allow_http",
            "true",
            "access_key_id",
            S3Proxy.ACCESS_KEY,
            "secret_access_key",
            S3Proxy.SECRET,
            "storage.server_side_encryption",
            "aws:kms",
            "storage.sse_kms_key_id",
            KMS_KEY);
    Map<String, String> hadoops =
        Map.of("fs.s3a.access.key", S3Proxy.ACCESS_KEY, "fs.s3a.encryption.algorithm", "SSE-KMS");
    for (Map<String, String> options : List.of(lances, hadoops)) {
      spark.range(3).write().format("lance").options(options).mode("append").save(ROOT + "/t");
    }
    System.out.println(spark.read().format("lance").options(hadoops).load(ROOT + "/t").count());
  }

  private static void useBlobs(SparkSession spark, String directory) {
    Map.of(
            ROOT + "/copied",
            "external_blob_mode=ingest",
            directory,
            "allow_external_blob_outside_bases=true")
        .forEach(
            (table, mode) -> {
              spark
                  .sql("SELECT 's3a://films/one' film")
                  .write()
                  .format("lance")
                  .option("film.lance.type", "blob")
                  .option("blob_uri_columns", "film")
                  .option(mode.split("=", 2)[0], mode.split("=", 2)[1])
                  .save(table);
              show(spark, "SELECT string(film) FROM lance.`" + table + "`");
            });
  }

  private static void tryOtherStores(SparkSession spark, String endpoint) {
    tryToRead(
        spark,
        "az://container/t",
        Map.of(
            "storage.account_name", "mine",
            "azure_endpoint", endpoint + "/azure",
            "azure_storage_sas_token", "sig=mine",
            "allow_http", "true"));
    tryToRead(
        spark,
        "gs://google/t",
        Map.of(
            "storage.base_url",
            endpoint,
            "allow_http",
            "true",
            "storage.service_account_key",
            """
            {"private_key": "", "private_key_id": "", "client_email": "", "disable_oauth": true}
            """));
  }

  private static void tryToRead(SparkSession spark, String path, Map<String, String> options) {
    try {
      spark.read().format("lance").options(options).load(path).count();
    } catch (RuntimeException e) {
      System.out.println(e.getMessage().contains("403") ? "denied" : e.getMessage());
    }
  }

  private static void show(SparkSession spark, String query) {
    System.out.println(
        spark.sql(query).collectAsList().stream()
            .map(row -> row.mkString("|"))
            .collect(Collectors.joining(" ")));
  }
}
