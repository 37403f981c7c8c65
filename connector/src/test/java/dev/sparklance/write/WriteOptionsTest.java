package dev.sparklance.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.option.FileFormat;
import dev.sparklance.table.DataFragment;
import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each option of a write has its effect. */
class WriteOptionsTest extends LanceTest {
  @Test
  void filesEndAtTheRowLimit() {
    writer("SELECT id FROM range(0, 25, 1, 1)").option("max_rows_per_file", 10).save(path("t"));
    assertThat(snapshot(path("t")).fragments())
        .extracting(DataFragment::liveRows)
        .containsExactly(10L, 10L, 5L);
  }

  @Test
  void aByteLimitLosesNoRows() {
    writer("SELECT id FROM range(1000000)").option("max_bytes_per_file", "256k").save(path("t"));
    assertThat(snapshot(path("t")).fragments())
        .hasSizeGreaterThan(30)
        .allMatch(fragment -> fragment.bytes() < 300_000);
    assertThat(rows(load(path("t")).selectExpr("count(id)", "count(DISTINCT id)")))
        .containsExactly("1000000|1000000");
  }

  @Test
  void parallelismSetsTheNumberOfTasks() {
    writer("SELECT id, map(id, 1) m FROM range(0, 100, 1, 1)")
        .option("write_parallelism", 5)
        .save(path("t"));
    assertThat(snapshot(path("t")).fragments()).hasSize(5);
    assertThat(load(path("t")).count()).isEqualTo(100);
  }

  @ParameterizedTest
  @CsvSource({"2.0,2.0", "2.1,2.1", "2.2,2.2", "STABLE,2.1", "next,2.3", "legacy,0.1"})
  void theFormatIsKeptByLaterWrites(String asked, String stored) {
    writer("SELECT id, string(id) s FROM range(3)")
        .option("data_storage_version", asked)
        .option("max_rows_per_group", 2)
        .save(path("t"));
    writer("SELECT 3L id, NULL s").mode("append").save(path("t"));
    assertThat(snapshot(path("t")).format()).hasToString(stored);
    assertThat(rows(load(path("t")).where("id > 0"))).containsExactly("1|1", "2|2", "3|NULL");
  }

  @Test
  void anOverwriteConvertsTheFormatButAnAppendCannot() {
    writer("SELECT 1 id").option("data_storage_version", "2.1").save(path("t"));
    assertFails(
            () ->
                writer("SELECT 2 id")
                    .option("data_storage_version", "2.2")
                    .mode("append")
                    .save(path("t")))
        .contains("the table's is 2.1");
    writer("SELECT 2 id").option("file_format_version", "2.2").mode("overwrite").save(path("t"));
    assertThat(snapshot(path("t")).format()).isEqualTo(FileFormat.V2_2);
    assertThat(snapshot(path("t")).fragments().get(0).dataFiles().get(0).minorVersion())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.2", "2.1"})
  void aNullStructLeavesItsNeighboursInPlace(String format) {
    writer("SELECT id, IF(id = 2, NULL, named_struct('a', id)) s FROM range(1, 4, 1, 1)")
        .option("data_storage_version", format)
        .save(path("t"));
    assertThat(rows(load(path("t")))).containsExactly("1|{1}", "2|NULL", "3|{3}");
  }

  @Test
  void whatAnOldFormatWouldLoseIsRefused() {
    assertFails(
            () ->
                writer("SELECT CAST(NULL AS INT) i")
                    .option("data_storage_version", "legacy")
                    .save(path("t")))
        .contains("column 'i'", "legacy");
    assertFails(
            () -> writer("SELECT '' s").option("data_storage_version", "legacy").save(path("t")))
        .contains("column 's'", "legacy");
    assertFails(
            () ->
                writer("SELECT map(1, 2) m").option("data_storage_version", "2.0").save(path("t")))
        .contains("Column 'm'", "2.2 or later");
    assertThat(Path.of(path("t"))).doesNotExist();
  }

  @Test
  void rowIdsAndManifestNamesAreChosenAtCreation() throws IOException {
    writer("SELECT 1 id")
        .option("enable_stable_row_ids", true)
        .option("enable_v2_manifest_paths", false)
        .save(path("t"));
    writer("SELECT 2 id").mode("append").save(path("t"));
    assertThat(rows(load(path("t")).select("id", "_rowid"))).containsExactly("1|0", "2|1");
    assertThat(files(path("t/_versions"))).contains("1.manifest", "2.manifest");
    assertFails(
            () ->
                writer("SELECT 3 id")
                    .option("enable_stable_row_ids", false)
                    .mode("append")
                    .save(path("t")))
        .contains("fixed when a table is created");
  }

  @Test
  void compressionShrinksFilesAndAppendsFollowIt() {
    String query =
        "SELECT id, id * 1.5D d, concat('the quick brown fox number ', id % 9000) s FROM range(0,"
            + " 50000, 1, 1)";
    writer(query).save(path("plain"));
    writer(query).option("compression", "zstd").option("compression_level", 3).save(path("zstd"));
    writer(query).mode("append").save(path("zstd"));
    long plain = snapshot(path("plain")).fragments().get(0).bytes();
    assertThat(snapshot(path("zstd")).fragments())
        .hasSize(2)
        .allMatch(fragment -> fragment.bytes() < plain * 3 / 4);
    assertThat(load(path("zstd")).except(spark.sql(query)).count()).isZero();
  }

  @Test
  void anOptionBeatsTheSessionWhichBeatsTheTable() throws Exception {
    sql("CREATE TABLE cat.t (id BIGINT) USING lance TBLPROPERTIES (max_rows_per_file = 6)");
    spark.range(0, 12, 1, 1).writeTo("cat.t").append();
    sql("SET spark.lance.max_rows_per_file=4");
    spark.range(0, 8, 1, 1).writeTo("cat.t").append();
    spark.range(0, 2, 1, 1).writeTo("cat.t").option("MAX_ROWS_PER_FILE", 1).append();
    assertThat(snapshot(pathOf("t")).fragments())
        .extracting(DataFragment::liveRows)
        .containsExactly(6L, 6L, 4L, 4L, 1L, 1L);
  }

  @Test
  void theUiShowsRowsBytesAndFiles() throws Exception {
    sql("CREATE TABLE cat.t (id BIGINT) USING lance TBLPROPERTIES (max_rows_per_file = 400)");
    Map<String, Long> shown = metricsOf("INSERT INTO cat.t SELECT id FROM range(0, 1000, 1, 1)");
    long bytes = snapshot(pathOf("t")).fragments().stream().mapToLong(DataFragment::bytes).sum();
    assertThat(shown)
        .containsEntry("recordsWritten", 1000L)
        .containsEntry("filesWritten", 3L)
        .containsEntry("bytesWritten", bytes)
        .containsEntry("commitAttempts", 1L);
  }
}
