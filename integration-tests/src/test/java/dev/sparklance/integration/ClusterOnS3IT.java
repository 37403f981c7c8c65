package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * The features that run jobs of their own, on executor JVMs of 1 GB, with Kryo and speculation,
 * against S3.
 */
class ClusterOnS3IT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();

  @RegisterExtension
  static final SparkDriver spark =
      new SparkDriver(
          "local-cluster[2,1,1024]",
          Map.of(
              "spark.serializer",
              "org.apache.spark.serializer.KryoSerializer",
              "spark.speculation",
              true,
              "spark.task.maxFailures",
              1,
              "spark.cores.max",
              2));

  private static final String ROOT = "s3a://" + S3Proxy.BUCKET + "/lake";

  @TempDir Path directory;

  @BeforeEach
  void configure() {
    RuntimeConfig conf = spark.session().conf();
    conf.set("spark.sql.catalog.cat", "dev.sparklance.catalog.LanceCatalog");
    conf.set("spark.sql.catalog.cat.root", ROOT);
    s3.storageOptions().forEach((key, value) -> conf.set("spark.lance." + key, value));
  }

  @Test
  void backfillsIndexesSearchesAndCompacts() {
    spark.sql(
        "CREATE TABLE cat.docs USING lance AS SELECT id, 'w' || id text FROM range(0, 600, 1, 3)");
    spark.sql(
        "CALL cat.system.add_columns('docs', map('v', 'array(float(id), 1F)'), map('v',"
            + " 'vector(2)'))");
    spark.sql("CALL cat.system.set_type('docs', 'id', 'int32')");
    spark.sql("CREATE INDEX near ON cat.docs USING ivf_flat (v)");
    spark.sql("CREATE INDEX by_id ON cat.docs USING btree (id)");
    spark.sql("CREATE INDEX words ON cat.docs USING fts (text)");
    spark.sql("DELETE FROM cat.docs WHERE id < 50");
    assertThat(spark.sql("CALL cat.system.compact('docs')"))
        .singleElement()
        .asString()
        .endsWith("|3|1|550|50");
    spark.sql("CALL cat.system.cleanup('docs', retain_last => 1)");

    assertThat(spark.sql("SELECT id FROM vector_search('cat.docs', array(0F, 1F), 2)"))
        .containsExactly("50", "51");
    assertThat(spark.sql("SELECT id FROM text_search('cat.docs', 'w1 w70', 5)"))
        .containsExactly("70");
    assertThat(spark.sql("SELECT text FROM cat.docs WHERE id = 599")).containsExactly("w599");
  }

  @Test
  void branchesRestoresAndClones() {
    spark.sql("CREATE TABLE cat.`my events` USING lance AS SELECT id FROM range(4)");
    spark.sql("CALL cat.system.create_tag('`my events`', 'first')");
    spark.sql("CALL cat.system.create_branch('`my events`', 'dev')");
    spark.sql("UPDATE cat.`my events`.branch_dev SET id = 10 WHERE id = 0");
    spark.sql("DELETE FROM cat.`my events` WHERE id > 0");
    spark.sql("CALL cat.system.clone('`my events`', 'copy')");
    spark.sql("CALL cat.system.restore('`my events`', 'first')");
    assertThat(
            spark.sql(
                "SELECT count(*) FROM lance_changes('cat.`my events`', 2, 2) WHERE _change_type ="
                    + " 'delete'"))
        .containsExactly("3");
    spark.sql("CALL cat.system.cleanup('`my events`', retain_last => 1)");

    assertThat(spark.sql("SELECT sum(id) FROM cat.`my events`")).containsExactly("6");
    assertThat(spark.sql("SELECT sum(id) FROM cat.`my events`.branch_dev")).containsExactly("16");
    assertThat(spark.sql("SELECT id FROM cat.copy")).containsExactly("0");
  }

  @Test
  void streamsFromOneTableToAnother() throws Exception {
    spark.sql("CREATE TABLE cat.source USING lance AS SELECT id FROM range(4)");
    for (int run = 0; run < 2; run++) {
      spark.sql("INSERT INTO cat.source VALUES (100)");
      spark
          .session()
          .readStream()
          .table("cat.source")
          .writeStream()
          .format("lance")
          .option("checkpointLocation", directory.toString())
          .trigger(Trigger.AvailableNow())
          .start(ROOT + "/sink.lance")
          .awaitTermination();
    }
    assertThat(spark.sql("SELECT count(*), sum(id) FROM cat.sink")).containsExactly("6|206");
  }

  @Test
  void ingestsABlobAsLargeAsTheHeapAndReadsPartOfIt() throws IOException {
    Path film = directory.resolve("film");
    try (RandomAccessFile file = new RandomAccessFile(film.toFile(), "rw")) {
      file.seek(1L << 30);
      file.writeBytes("the end");
    }
    String table = directory.resolve("films").toString();
    spark
        .session()
        .sql("SELECT '%s' film".formatted(film.toUri()))
        .write()
        .format("lance")
        .option("film.lance.type", "blob")
        .option("blob_uri_columns", "film")
        .option("external_blob_mode", "ingest")
        .save(table);
    Files.delete(film);

    assertThat(
            spark.sql(
                "SELECT string(blob_range('%s', 'film', _rowid, film__blob_size - 7, 7)) FROM"
                    + " lance.`%<s`",
                table))
        .containsExactly("the end");
  }

  @Test
  void anExecutorThatDiesInAWriteChangesNothing() {
    spark.sql(
        "CREATE TABLE cat.safe USING lance TBLPROPERTIES (max_rows_per_file = 100) AS SELECT 'old'"
            + " s");
    assertThatThrownBy(
            () ->
                spark.sql(
                    "INSERT OVERWRITE cat.safe SELECT if(id = 900, reflect('java.lang.System',"
                        + " 'exit', 9), 'new') FROM range(0, 1000, 1, 2)"))
        .hasStackTraceContaining("ExecutorLostFailure");

    assertThat(spark.sql("SELECT s FROM cat.safe")).containsExactly("old");
    assertThat(spark.sql("SELECT version FROM cat.safe.history")).containsExactly("1");
  }
}
