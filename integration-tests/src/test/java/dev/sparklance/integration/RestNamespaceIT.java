package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A REST namespace on S3, whose client and executors have only the keys that it hands out. */
class RestNamespaceIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.cluster();

  @TempDir Path directory;
  private Closeable server;

  /** By reflection, since lance-core is only in the bundle. */
  @BeforeEach
  void serve(TestInfo test) throws ReflectiveOperationException {
    Map<String, String> settings = new HashMap<>(s3.storageOptions());
    settings.put(
        "root",
        "s3://%s/served/%s"
            .formatted(S3Proxy.BUCKET, test.getTestMethod().orElseThrow().getName()));
    settings.put("vend_input_storage_options", "true");
    // Like temporary credentials, the options then differ from one answer to the next.
    settings.put("vend_input_storage_options_refresh_interval_millis", "3600000");
    Class<?> adapter =
        Thread.currentThread().getContextClassLoader().loadClass("org.lance.namespace.RestAdapter");
    server =
        (Closeable)
            adapter
                .getConstructor(String.class, Map.class, String.class, Integer.class)
                .newInstance("dir", settings, "127.0.0.1", 0);
    adapter.getMethod("start").invoke(server);

    RuntimeConfig conf = spark.session().conf();
    conf.set("spark.sql.catalog.cat", "dev.sparklance.catalog.LanceCatalog");
    conf.set("spark.sql.catalog.cat.impl", "rest");
    conf.set(
        "spark.sql.catalog.cat.uri",
        "http://127.0.0.1:" + adapter.getMethod("getPort").invoke(server));
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  @Test
  void everyKindOfStatementCommits() {
    for (Edit edit : Edit.values()) {
      Subject table = Subject.create(spark);
      spark.session().sql(edit.on("cat", table));
      assertThat(table.state()).as("%s", edit).isEqualTo(edit.outcome());
    }
  }

  @Test
  void branchesClonesStreamsSearchesAndDrops() throws Exception {
    spark.sql("CREATE NAMESPACE cat.db");
    spark.sql("CREATE TABLE cat.db.docs USING lance AS SELECT id, 'w' || id text FROM range(4)");
    spark.sql("CALL cat.system.create_branch('db.docs', 'dev')");
    spark.sql("DELETE FROM cat.db.docs.branch_dev WHERE id IN (SELECT max(id) FROM cat.db.docs)");
    spark.sql("CALL cat.system.clone('db.docs', 'db.twin')");
    spark
        .session()
        .readStream()
        .table("cat.db.docs")
        .writeStream()
        .format("lance")
        .option("checkpointLocation", directory.toString())
        .trigger(Trigger.AvailableNow())
        .toTable("cat.db.sink")
        .awaitTermination();

    assertThat(spark.sql("SELECT sum(id) FROM cat.db.docs.branch_dev")).containsExactly("3");
    assertThat(spark.sql("SELECT sum(id) FROM cat.db.sink")).containsExactly("6");
    assertThat(spark.sql("SELECT id FROM text_search('cat.db.twin', 'w2', 5)"))
        .containsExactly("2");

    spark.sql("DROP NAMESPACE cat.db CASCADE");
    assertThat(spark.sql("SHOW NAMESPACES IN cat")).containsExactly("default");
    assertThat(s3.objects("served")).noneMatch(object -> object.toString().contains("db$docs"));
  }

  @Test
  void theKeysAreNeitherShownNorStored() throws IOException {
    String table = "cat." + Subject.create(spark).name();

    for (String statement :
        List.of(
            "DESCRIBE EXTENDED %s",
            "SHOW CREATE TABLE %s",
            "EXPLAIN EXTENDED SELECT * FROM %s",
            "EXPLAIN EXTENDED UPDATE %s SET id = 1")) {
      assertThat(String.join("\n", spark.sql(statement, table)))
          .contains("subject")
          .doesNotContain(S3Proxy.SECRET);
    }
    assertThat(s3.objects("served"))
        .isNotEmpty()
        .allSatisfy(
            object -> assertThat(object).binaryContent().asString().doesNotContain(S3Proxy.SECRET));
  }

  @Test
  void aServerThatHasStoppedIsNamed() throws IOException {
    Subject table = Subject.create(spark);
    server.close();

    assertThatThrownBy(table::state)
        .hasMessageContainingAll("Lance catalog cat could not", "127.0.0.1");
  }
}
