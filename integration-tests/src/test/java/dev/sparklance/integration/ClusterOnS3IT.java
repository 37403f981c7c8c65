package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The features that run jobs of their own, on executor JVMs of 1 GB, with Kryo and speculation,
 * against S3.
 */
class ClusterOnS3IT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();

  @RegisterExtension static final SparkDriver spark = SparkDriver.cluster();

  private static final String ROOT = "s3a://" + S3Proxy.BUCKET + "/lake";

  @TempDir Path directory;

  /** The store is reached through the settings that a job has for Hadoop. */
  @BeforeEach
  void configure() {
    spark.addCatalog("cat", ROOT, Map.of());
    RuntimeConfig conf = spark.session().conf();
    conf.set("fs.s3a.endpoint", s3.endpoint());
    conf.set("fs.s3a.access.key", S3Proxy.ACCESS_KEY);
    conf.set("fs.s3a.secret.key", "for-other-buckets");
    conf.set("fs.s3a.bucket." + S3Proxy.BUCKET + ".secret.key", S3Proxy.SECRET);
  }

  @Test
  void mergesAltersAndJoinsColumns() {
    spark.sql("CREATE TABLE cat.items USING lance AS SELECT id, 'old' s FROM range(0, 4, 1, 2)");
    spark.sql("CREATE INDEX by_id ON cat.items USING bitmap (id)");
    spark.sql(
        """
        MERGE INTO cat.items t USING (SELECT id FROM range(1, 5, 3)) c ON t.id = c.id
        WHEN MATCHED THEN UPDATE SET s = 'set' WHEN NOT MATCHED THEN INSERT (id, s) VALUES (c.id, 'new')
        """);
    spark.sql("INSERT INTO cat.items REPLACE WHERE id = 3 VALUES (3, 'put')");
    spark.sql("ALTER TABLE cat.items ADD COLUMN lang STRING DEFAULT 'en'");
    spark.sql("ALTER TABLE cat.items ALTER COLUMN id SET NOT NULL");
    spark.sql("CREATE TEMPORARY VIEW scores AS SELECT id, id * 10 score FROM range(3)");
    spark.sql("CALL cat.system.add_columns_from('items', source => 'scores', key => 'id')");
    spark.sql(
        "CREATE TEMPORARY VIEW german AS SELECT _rowaddr, 'de' lang FROM cat.items WHERE id = 2");
    spark.sql(
        "CALL cat.system.update_columns_from('items', source => 'german', key => '_rowaddr')");
    spark
        .session()
        .sql("SELECT 5L id, 'add' s, 'fr' lang, 1L score, true extra")
        .write()
        .format("lance")
        .mode("append")
        .option("mergeSchema", true)
        .save(ROOT + "/items.lance");

    assertThat(spark.sql("SELECT * FROM cat.items ORDER BY id LIMIT 9"))
        .containsExactly(
            "0|old|en|0|null",
            "1|set|en|10|null",
            "2|old|de|20|null",
            "3|put|en|null|null",
            "4|new|en|null|null",
            "5|add|fr|1|true");
    assertThat(spark.sql("SELECT count(*) FROM cat.items VERSION AS OF 1 WHERE s = 'old'"))
        .containsExactly("4");
    assertThat(spark.sql("SELECT max(version) FROM cat.items.history")).containsExactly("9");
  }

  @Test
  void storesLanceTypesAndSearchesThem() {
    spark.sql(
        """
        CREATE TABLE cat.typed USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)',
          'j.lance.type' = 'json', 'word.lance.type' = 'dictionary', 'n.lance.type' = 'uint8')
        AS SELECT smallint(id) n, array(float(id), 1F) v, '{"k": 1}' j, 'w' || id word,
          'w' || id text, map(id, array(id)) m FROM range(0, 40, 1, 2)
        """);
    spark.sql("CREATE INDEX near ON cat.typed USING ivf_sq (v)");
    spark.sql("INSERT INTO cat.typed (n, v, text) VALUES (99, array(20.5, 1), 'late')");
    spark.sql("CALL cat.system.refresh_indexes('typed')");

    assertThat(spark.sql("SELECT unindexed_rows FROM cat.typed.indexes")).containsExactly("0");
    assertThat(spark.sql("SELECT j, word, m[7][0] FROM cat.typed WHERE n = 7"))
        .containsExactly("{\"k\":1}|w7|7");
    assertThat(
            spark.sql(
                "SELECT n FROM hybrid_search('cat.typed', array(20.5, 1), 'late', 1, text_column =>"
                    + " 'text')"))
        .containsExactly("99");
    assertThat(
            spark.sql(
                "SELECT count(*) FROM knn_join('cat.typed', 'cat.typed', 'v', 1) WHERE _query.n ="
                    + " n"))
        .containsExactly("41");
  }

  @ParameterizedTest
  @CsvSource({"external_blob_mode, ingest", "allow_external_blob_outside_bases, true"})
  void takesBlobsFromTheStore(String option, String value) throws IOException {
    // More than one piece of a copy, and one part of an upload.
    String content = "x".repeat(9 << 20) + "the end";
    String table = "cat.`" + ROOT + "/" + option + "`";
    spark
        .session()
        .sql("SELECT 1 id, '%s' film".formatted(s3.put("films/" + option, content)))
        .write()
        .format("lance")
        .option("film.lance.type", "blob")
        .option("blob_uri_columns", "film")
        .option(option, value)
        .save(ROOT + "/" + option);
    if (value.equals("ingest")) {
      s3.put("films/" + option, "changed since");
    }
    spark.sql("INSERT INTO %s VALUES (2, binary('a short film'))", table);
    spark.sql("UPDATE %s SET id = -id", table);

    assertThat(
            spark.sql(
                """
                SELECT id, length(film), film__blob_uri IS NULL,
                  string(blob_range('%s', 'film', _rowid, film__blob_size - 7, 7)) FROM %<s
                """,
                table))
        .containsExactlyInAnyOrder(
            "-1|%d|%s|the end".formatted(content.length(), value.equals("ingest")),
            "-2|12|true|rt film");
  }

  @Test
  void streamsFromOneBranchToAnother() throws Exception {
    for (String table : List.of("feed", "totals")) {
      spark.sql("CREATE TABLE cat.%s USING lance AS SELECT 1L n", table);
      spark.sql("CALL cat.system.create_branch('%s', 'dev')", table);
    }
    for (int run = 0; run < 2; run++) {
      spark.sql("INSERT INTO cat.feed.branch_dev VALUES (10)");
      spark
          .session()
          .readStream()
          .table("cat.feed.branch_dev")
          .selectExpr("sum(n) n")
          .writeStream()
          .format("lance")
          .outputMode("complete")
          .option("branch", "dev")
          .option("checkpointLocation", directory.toString())
          .trigger(Trigger.AvailableNow())
          .start(ROOT + "/totals.lance")
          .awaitTermination();
    }

    assertThat(spark.sql("SELECT n FROM cat.totals.branch_dev")).containsExactly("21");
    assertThat(spark.sql("SELECT max(version) FROM cat.totals.branch_dev.history"))
        .containsExactly("3");
    assertThat(spark.sql("SELECT n FROM cat.totals")).containsExactly("1");
  }

  @Test
  void backfillsIndexesSearchesAndCompacts() {
    spark.sql(
        "CREATE TABLE cat.docs USING lance AS SELECT id, 'w' || id text FROM range(0, 600, 1, 3)");
    spark.sql(
        "CALL cat.system.add_columns('docs', map('v', 'array(float(id), 1F)'), map('v',"
            + " 'vector(2)'))");
    spark.sql("CALL cat.system.set_type('docs', 'id', 'int32')");
    spark.sql("CREATE INDEX near ON cat.docs USING ivf_flat (v) OPTIONS (num_partitions = 8)");
    spark.sql("CREATE INDEX by_id ON cat.docs USING btree (id)");
    spark.sql("CREATE INDEX words ON cat.docs USING fts (text)");
    spark.sql("DELETE FROM cat.docs WHERE id < 50");
    assertThat(spark.sql("CALL cat.system.compact('docs')"))
        .singleElement()
        .asString()
        .contains("|3|1|550|50|");
    spark.sql("CREATE INDEX grams ON cat.docs USING ngram (text)");
    spark.sql("INSERT INTO cat.docs VALUES (600, 'w600', array(600F, 1F))");
    assertThat(spark.sql("CALL cat.system.refresh_indexes('docs')"))
        .extracting(row -> row.replaceAll("\\|\\d.*", ""))
        .containsExactlyInAnyOrder(
            "near|extended", "by_id|extended", "words|extended", "grams|rebuilt");
    spark.sql("CALL cat.system.cleanup('docs', retain_last => 1)");

    assertThat(spark.sql("SELECT id FROM vector_search('cat.docs', array(0F, 1F), 2)"))
        .containsExactly("50", "51");
    assertThat(spark.sql("SELECT id FROM text_search('cat.docs', 'w1 w70', 5)"))
        .containsExactly("70");
    assertThat(spark.sql("SELECT text FROM cat.docs WHERE id = 599")).containsExactly("w599");
    assertThat(spark.sql("SELECT id FROM cat.docs WHERE text LIKE '%%600%%'"))
        .containsExactly("600");
    assertThat(
            spark.sql(
                "SELECT count_if(id = _query.id) FROM knn_join('cat.docs', 'cat.docs', 'v', 1,"
                    + " nprobes => 2)"))
        .containsExactly("551");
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
