package dev.sparklance.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;

class AutoCompactionTest extends LanceTest {
  private static final String SCATTERED =
      "INSERT INTO cat.t SELECT id, id %% 2 FROM range(%d, %d, 1, %d)";

  private int fragments() {
    return snapshot(pathOf("t")).fragments().size();
  }

  @Test
  void aStreamsSmallFilesAreMergedAndItsReadersSeeEachRowOnce() throws Exception {
    sql(
        "CREATE TABLE cat.t (id BIGINT, day BIGINT) TBLPROPERTIES (auto_compact = true)",
        SCATTERED.formatted(0, 15, 15),
        "CREATE TABLE cat.source AS SELECT 15L id, 1L day");
    assertThat(fragments()).isEqualTo(15);

    spark
        .readStream()
        .table("cat.source")
        .writeStream()
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", path("checkpoint"))
        .toTable("cat.t")
        .awaitTermination();

    assertThat(fragments()).isEqualTo(1);
    assertThat(rows("SELECT count(*), sum(id) FROM cat.t")).containsExactly("16|120");
    assertThat(rows("SELECT count(*) FROM lance_changes('cat.t', 1)")).containsExactly("16");
  }

  @Test
  void aLargerFileIsNotRewrittenForAFewRowsAndIndexedOnesStay() {
    sql(
        "CREATE TABLE cat.t (id BIGINT, day BIGINT)",
        SCATTERED.formatted(0, 16, 16),
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        SCATTERED.formatted(100, 1100, 1),
        "ALTER TABLE cat.t SET TBLPROPERTIES (auto_compact = true)",
        SCATTERED.formatted(16, 32, 16));

    assertThat(rows("SELECT count(*) n FROM cat.t GROUP BY _fragid HAVING n > 1"))
        .containsExactly("1000", "16");
    assertThat(fragments()).isEqualTo(18);
  }

  @Test
  void aCompactionThatFailsDoesNotFailTheWrite() throws Exception {
    sql(
        "CREATE TABLE cat.t (id BIGINT, day BIGINT) TBLPROPERTIES (auto_compact = true)",
        SCATTERED.formatted(0, 15, 15));
    Files.writeString(Path.of(pathOf("t"), "data", files(pathOf("t") + "/data").get(0)), "damaged");

    sql(SCATTERED.formatted(15, 16, 1));

    assertThat(fragments()).isEqualTo(16);
    assertThat(version("t")).isEqualTo(3);
  }
}
