package dev.sparklance.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.RowDelta;
import dev.sparklance.commit.change.StreamBatch;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.option.Options;
import dev.sparklance.testing.OtherClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SinkTest extends StreamTest {
  @BeforeEach
  void createTables() {
    sql("CREATE TABLE cat.s (id INT)", "CREATE TABLE cat.t (id INT)");
  }

  @Test
  void eachBatchIsOneCommitToANewPath() throws Exception {
    insert("s", 1, 2, 3);
    once(stream("s", "max_rows_per_trigger", "1"))
        .format("lance")
        .option("commit_label", "feed")
        .start(path("out"))
        .awaitTermination();

    assertThat(rows(load(path("out")))).containsExactly("1", "2", "3");
    assertThat(snapshot(path("out")).version()).isEqualTo(4);
    assertThat(History.origin(snapshot(path("out")).table(), 4).orElseThrow().properties())
        .containsEntry("spark.stream_batch", "2")
        .containsEntry(CommitNote.LABEL, "feed");
  }

  @Test
  void createsATableWithDeclaredTypes() throws Exception {
    insert("s", 1);
    Dataset<Row> rows = stream("s").selectExpr("id", "array(1F, 2F) AS v");
    once(rows)
        .format("lance")
        .option("v.lance.type", "vector(2)")
        .start(path("out"))
        .awaitTermination();

    assertThat(OtherClient.schema(path("out")).findField("v").getType())
        .isEqualTo(new ArrowType.FixedSizeList(2));
    assertThat(load(path("out")).count()).isEqualTo(1);
  }

  @Test
  void anEmptyBatchMakesNoVersion() throws Exception {
    insert("s", 1);
    copy(stream("s").where("id > 1"), "fresh");

    assertThat(version("fresh")).isEqualTo(1);
  }

  @Test
  void aRepeatedBatchIsNotCommittedAgain() throws Exception {
    crashAfterCommit();
    insert("s", 2);
    copy(stream("s"), "t");

    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "2", "9");
    assertThat(version("t")).isEqualTo(4);
    assertThat(files(pathOf("t") + "/data")).hasSize(3);
  }

  @Test
  void norAfterACompactionAndTwoCleanups() throws Exception {
    crashAfterCommit();
    OtherClient.compact(pathOf("t"));
    cleanUp();
    insert("t", 8);
    cleanUp();
    long cleaned = version("t");
    cleanUp();
    copy(stream("s"), "t");

    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "8", "9");
    assertThat(version("t")).isEqualTo(cleaned);
  }

  @Test
  void norAfterAnotherClientsCleanup() throws Exception {
    crashAfterCommit();
    OtherClient.cleanUp(pathOf("t"));
    copy(stream("s"), "t");

    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "9");
  }

  @Test
  void failsWhenNothingShowsWhetherABatchWasCommitted() throws Exception {
    crashAfterCommit();
    OtherClient.compact(pathOf("t"));
    OtherClient.cleanUp(pathOf("t"));

    assertFails(() -> copy(stream("s"), "t"))
        .contains("whether batch 0 of this stream was committed");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "9");
  }

  @Test
  void aBatchThatNeverLandedIsWrittenAfterACleanup() throws Exception {
    insert("s", 1);
    copy(stream("s"), "t");
    insert("s", 2);
    copy(stream("s"), "t");
    // As if the JVM had died just before it published version 3.
    forgetBatch(1);
    Files.delete(Path.of(pathOf("t"), "_versions", Long.toUnsignedString(-1L - 3) + ".manifest"));
    Files.deleteIfExists(Path.of(pathOf("t"), "_versions", "latest_version_hint.json"));
    insert("t", 8, 9);
    cleanUp();
    copy(stream("s"), "t");

    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "2", "8", "9");
  }

  @Test
  void aCleanupOfATableWithoutStreamsCommitsNothing() {
    insert("t", 1, 2);
    cleanUp();

    assertThat(version("t")).isEqualTo(3);
  }

  @Test
  void ofTwoRunsOnlyOneCommitsABatch() {
    insert("t", 1, 2);
    Snapshot base = snapshot(pathOf("t"));
    Options options = Options.of(Map.of());
    Supplier<Change> batch =
        () -> new StreamBatch(RowDelta.overwrite(base, List.of(), "overwrite"), base, "query", 0);
    Committer.commit(batch.get(), options);

    assertThatThrownBy(() -> Committer.commit(batch.get(), options))
        .isInstanceOf(StreamBatch.AlreadyCommitted.class);
    assertThat(version("t")).isEqualTo(4);
  }

  @Test
  void completeModeReplacesTheRows() throws Exception {
    insert("s", 1, 1, 2);
    Dataset<Row> counts = stream("s", "max_rows_per_trigger", "2").groupBy("id").count();
    once(counts).outputMode("complete").format("lance").toTable("cat.counts").awaitTermination();
    forgetBatch(1);
    once(counts).outputMode("complete").format("lance").toTable("cat.counts").awaitTermination();

    assertThat(rows("SELECT * FROM cat.counts")).containsExactly("1|2", "2|1");
    assertThat(version("counts")).isEqualTo(3);
  }

  @Test
  void upsertsThroughForeachBatch() throws Exception {
    sql("CREATE TABLE cat.seen (id INT, times INT)");
    insert("s", 1, 2, 1);
    once(stream("s", "max_rows_per_trigger", "1"))
        .foreachBatch(
            (Dataset<Row> batch, Long id) -> {
              batch.createOrReplaceTempView("batch");
              batch
                  .sparkSession()
                  .sql(
                      "MERGE INTO cat.seen t USING batch s ON t.id = s.id WHEN MATCHED THEN UPDATE"
                          + " SET times = times + 1 WHEN NOT MATCHED THEN INSERT (id, times) VALUES"
                          + " (s.id, 1)");
            })
        .start()
        .awaitTermination();

    assertThat(rows("SELECT * FROM cat.seen")).containsExactly("1|2", "2|1");
  }

  @Test
  void matchesColumnsByName() throws Exception {
    sql("CREATE TABLE cat.wide (name VARCHAR(2), id BIGINT, note STRING)");
    insert("s", 1);
    Dataset<Row> rows = stream("s").selectExpr("id AS ID", "concat('n', id) AS name");
    copy(rows, "wide");
    insert("s", 10);

    assertFails(() -> copy(rows, "wide")).contains("EXCEED_LIMIT_LENGTH");
    assertThat(rows("SELECT name, id, note IS NULL FROM cat.wide")).containsExactly("n1|1|true");
  }

  @Test
  void takesBlobsByUri() throws Exception {
    sql("CREATE TABLE cat.blobs (id INT, b BINARY) TBLPROPERTIES ('b.lance.type' = 'blob')");
    insert("s", 1);
    String uri = Files.writeString(dir.resolve("object"), "bytes").toUri().toString();
    once(stream("s").selectExpr("id", "'%s' AS b".formatted(uri)))
        .format("lance")
        .option("blob_uri_columns", "b")
        .option("external_blob_mode", "ingest")
        .toTable("cat.blobs")
        .awaitTermination();

    assertThat(rows("SELECT CAST(b AS STRING) FROM cat.blobs")).containsExactly("bytes");
  }

  @Test
  void refusesRowsThatDoNotFit() {
    sql("CREATE TABLE cat.strict (id INT NOT NULL)");
    insert("s", 1);

    assertFails(() -> copy(stream("s").selectExpr("id", "2 AS more"), "t"))
        .contains("no column 'more'");
    assertFails(() -> copy(stream("s").selectExpr("array(id) AS id"), "t"))
        .contains("Lance table", "cannot be taken as");
    assertFails(() -> copy(stream("s").selectExpr("nullif(id, 1) AS id"), "strict"))
        .contains("NULL");
    assertThat(List.of(version("t"), version("strict"))).containsOnly(1L);
  }

  @Test
  void refusesTheCheckpointOfAnotherSink() throws Exception {
    insert("s", 1);
    copy(stream("s"), "t");
    insert("s", 2);

    assertFails(() -> copy(stream("s"), "other")).contains("stream to another table");
    assertThat(files(pathOf("other") + "/data")).isEmpty();
  }

  private void crashAfterCommit() throws Exception {
    insert("s", 1);
    copy(stream("s"), "t");
    forgetBatch(0);
    insert("t", 9);
  }

  private void cleanUp() {
    sql("CALL cat.system.cleanup('t', retain_last => 1)");
  }
}
