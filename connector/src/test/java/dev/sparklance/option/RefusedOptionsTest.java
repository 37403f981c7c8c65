package dev.sparklance.option;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An option that cannot act is an error, on every entry point, and changes nothing. */
class RefusedOptionsTest extends LanceTest {
  @BeforeEach
  void createTable() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1L id");
  }

  @AfterEach
  void nothingChanged() {
    assertThat(version("t")).isEqualTo(1);
    assertThat(Path.of(path("new"))).doesNotExist();
    assertThat(rows("SHOW TABLES IN cat")).hasSize(1);
  }

  private List<ThrowingCallable> reads(String key) {
    return List.of(
        () -> spark.read().format("lance").option(key, 1).load(pathOf("t")).collect(),
        () -> spark.read().option(key, 1).table("cat.t").count(),
        () -> spark.read().option(key, 1).table("cat.t.history").collect(),
        () -> spark.sql("SELECT * FROM cat.t JOIN cat.t WITH (`%s` = 1)".formatted(key)).collect());
  }

  private List<ThrowingCallable> writes(String key) {
    return List.of(
        () -> writer("SELECT 1L id").option(key, 1).save(path("new")),
        () -> writer("SELECT 1L id").option(key, 1).mode("append").save(path("new")),
        () -> writer("SELECT 1L id").option(key, 1).mode("append").save(pathOf("t")),
        () -> writer("SELECT 1L id").option(key, 1).mode("overwrite").saveAsTable("cat.t"),
        () -> writer("SELECT 1L id").option(key, 1).insertInto("cat.t"),
        () -> spark.range(1).writeTo("cat.u").option(key, 1).create(),
        () -> spark.range(1).writeTo("cat.t").option(key, 1).append(),
        () -> sql("INSERT INTO cat.t WITH (`%s` = 1) SELECT * FROM cat.t".formatted(key)),
        () -> sql("CREATE TABLE cat.u (id INT) OPTIONS (`%s` = 1)".formatted(key)),
        () -> sink().option(key, 1).start(path("new")),
        () -> sink().option(key, 1).toTable("cat.t").awaitTermination());
  }

  private List<ThrowingCallable> streamedReads(String key) {
    return List.of(
        () ->
            spark
                .readStream()
                .format("lance")
                .option(key, 1)
                .load(pathOf("t"))
                .writeStream()
                .format("noop")
                .trigger(Trigger.AvailableNow())
                .start()
                .awaitTermination(),
        () ->
            spark
                .readStream()
                .option(key, 1)
                .table("cat.t")
                .writeStream()
                .format("noop")
                .trigger(Trigger.AvailableNow())
                .start()
                .awaitTermination());
  }

  private DataStreamWriter<Row> sink() {
    return spark
        .readStream()
        .table("cat.t")
        .writeStream()
        .format("lance")
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", path("checkpoint"));
  }

  @Test
  void anUnknownOption() {
    for (List<ThrowingCallable> calls :
        List.of(reads("colour"), writes("colour"), streamedReads("colour"))) {
      calls.forEach(call -> assertFails(call).contains("There is no option 'colour'"));
    }
  }

  @Test
  void anOptionOfAnotherKindOfCall() {
    reads("max_rows_per_trigger")
        .forEach(
            call ->
                assertFails(call).contains("'max_rows_per_trigger' means nothing to a batch read"));
    writes("k")
        .forEach(
            call -> assertFails(call).containsAnyOf("'k' means nothing to", "'k' cannot be among"));
    streamedReads("commit_label")
        .forEach(
            call -> assertFails(call).contains("'commit_label' means nothing to a streaming read"));
    assertFails(() -> sink().option("txnVersion", 1).start(path("new")))
        .contains("a streaming write");
    assertFails("INSERT INTO cat.t WITH (mergeSchema = true) VALUES (1)")
        .contains("matched by name");

    assertFails(
            () ->
                writer("SELECT 1L id")
                    .option("metadata.model", "v2")
                    .mode("append")
                    .save(pathOf("t")))
        .contains("set_metadata");
  }

  @Test
  void anotherFormatsOptionIsAnsweredWithOurs() {
    Map.of(
            "snapshot-id", "version",
            "asOfVersion", "version",
            "as-of-timestamp", "timestampAsOf",
            "start-snapshot-id", "the option changes",
            "readChangeFeed", "the option changes",
            "nearest", "query_vector",
            "stream-from-timestamp", "starting_version",
            "maxFilesPerTrigger", "max_rows_per_trigger",
            "timeout_ms", "commit_timeout")
        .forEach(
            (key, ours) ->
                assertFails(reads(key).get(0))
                    .contains("'" + key + "' would have no effect", ours));
    assertFails(writes("txnAppId").get(2)).contains("txnAppId is given without txnVersion");
    assertFails(writes("overwrite-mode").get(3)).contains("replaceWhere");
  }

  @Test
  void anotherFormatsPropertyOrSessionSetting() {
    for (String key :
        List.of("delta.appendOnly", "lance.auto_cleanup.interval", "write.wap.enabled")) {
      assertFails("ALTER TABLE cat.t SET TBLPROPERTIES ('%s' = 'true')".formatted(key))
          .contains("no effect");
      assertFails("CREATE TABLE cat.u (id INT) TBLPROPERTIES ('%s' = 'true')".formatted(key))
          .contains("no effect");
    }
    sql("SET spark.databricks.delta.write.txnAppId=job");
    assertFails("INSERT INTO cat.t VALUES (2)").contains("txnAppId is set");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1");
  }

  @Test
  void aStreamThatCreatesItsTableKeepsTheCaseOfMetadata() throws Exception {
    sink().option("metadata.Model", "v1").start(path("other")).awaitTermination();

    assertThat(snapshot(path("other")).schema().metadata()).containsEntry("Model", "v1");
  }

  @Test
  void sparksAndHadoopsOwnOptionsPass() {
    writer("SELECT 1 id")
        .option("fs.permissions.umask-mode", "022")
        .option("mapreduce.fileoutputcommitter.marksuccessfuljobs", false)
        .option("partitionOverwriteMode", "STATIC")
        .option("comment", "notes")
        .save(path("other"));

    assertThat(rows(load(path("other")))).containsExactly("1");
  }
}
