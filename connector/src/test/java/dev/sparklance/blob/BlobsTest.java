package dev.sparklance.blob;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.catalog.blob.LanceBlobs;
import dev.sparklance.schema.Fields;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Blobs: their bytes, their references, and what is not read. */
class BlobsTest extends LanceTest {
  /** Empty, NULL, and then sizes up to a few batches. */
  private static final String PAYLOAD =
      "CAST(IF(id = 1, NULL, repeat(chr(65 + id), int(id * id * id * 4000))) AS BINARY)";

  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t (id BIGINT, b BINARY, s STRUCT<n: INT, inner: BINARY>) USING lance"
            + " TBLPROPERTIES ('b.lance.type' = 'blob', 's.inner.lance.type' = 'blob')",
        "CREATE TEMPORARY VIEW given AS SELECT id, %s b, IF(id = 2, NULL, named_struct('n', int(id), 'inner', %s)) s FROM range(0, 10, 1, 1)"
            .formatted(PAYLOAD, PAYLOAD),
        "INSERT INTO cat.t SELECT * FROM given");
  }

  @Test
  void payloadsNullsAndEmptiesComeBackThroughEveryKindOfRead() {
    assertThat(snapshot(pathOf("t")).metadata().stableRowIds()).isTrue();
    for (String rest :
        List.of(
            "",
            "WHERE id < 4",
            "WHERE b IS NULL",
            "WHERE s.n > 7",
            "WHERE length(b) = 0",
            "ORDER BY id DESC LIMIT 2")) {
      String query = "SELECT id, md5(b), md5(s.inner), s IS NULL FROM %s " + rest;
      assertThat(rows(query.formatted("cat.t")))
          .as(rest)
          .isNotEmpty()
          .isEqualTo(rows(query.formatted("given")));
    }
    assertThat(rows("SELECT id, b__blob_size, b__blob_uri FROM cat.t WHERE id < 3"))
        .containsExactly("0|0|NULL", "1|NULL|NULL", "2|32000|NULL");
  }

  @Test
  void aQueryThatDoesNotReturnAPayloadReadsNone() throws IOException {
    sql("INSERT INTO cat.t VALUES (10, X'01', NULL)");
    String first = snapshot(pathOf("t")).fragments().get(0).files().get(0).replace(".lance", "");
    FileUtils.deleteDirectory(new File(pathOf("t"), "data/" + first));
    assertThat(rows("SELECT sum(b__blob_size), sum(s.n), count(*) FROM cat.t"))
        .containsExactly("8096001|43|11");
    assertThat(rows("SELECT b FROM cat.t WHERE id = 10")).containsExactly("0x01");
    assertFails("SELECT b FROM cat.t WHERE id = 5").contains("column 'b'", "not found");
  }

  @Test
  void payloadsSurviveChangesToOtherColumns() {
    sql(
        "UPDATE cat.t SET id = id + 100 WHERE id % 2 = 0",
        "DELETE FROM cat.t WHERE id = 9",
        "MERGE INTO cat.t t USING (SELECT id FROM range(100, 110)) s ON t.id = s.id WHEN MATCHED"
            + " THEN UPDATE SET id = t.id - 100",
        "UPDATE cat.t SET s.n = 3 WHERE id = 3");
    assertThat(rows("SELECT id, md5(b), md5(s.inner), s.n FROM cat.t"))
        .isEqualTo(rows("SELECT id, md5(b), md5(s.inner), s.n FROM given WHERE id <> 9"));
  }

  @Test
  void aRangeIsReadFromTheVersionThatTheQueryScans() {
    sql("UPDATE cat.t SET b = CAST('hello world' AS BINARY) WHERE id = 3");
    String query =
        "SELECT id, string(blob_range('cat.t', 'B', _rowid, 6, 5)), string(blob_range('"
            + pathOf("t")
            + "', 's.inner', _rowid, 0, 2)) FROM cat.t %s WHERE id IN (1, 3)";
    assertThat(rows(query.formatted(""))).containsExactly("1|NULL|NULL", "3|world|DD");
    assertThat(rows(query.formatted("VERSION AS OF 2")))
        .containsExactly("1|NULL|NULL", "3|DDDDD|DD");
    assertFails("SELECT blob_range('cat.t', 'b', _rowid, 6, 6) FROM cat.t WHERE id = 3")
        .contains("column 'b'", "has 11 bytes", "6 bytes at offset 6");
    assertFails("SELECT blob_range('cat.t', 'id', _rowid, 0, 1) FROM cat.t")
        .contains("'id' is not a blob column", "[b, s.inner]");
    assertFails("SELECT blob_range('cat.t', 'b', 999, 0, 1)").contains("no row with _rowid 999");
  }

  @Test
  void aBlobOpensAsASeekableStream() throws IOException {
    BlobReader reader = LanceBlobs.reader("cat.t", "b");
    assertThat(reader.open(1)).isEmpty();
    try (SeekableByteChannel blob = reader.open(2).orElseThrow()) {
      ByteBuffer tail = ByteBuffer.allocate(10);
      assertThat(blob.position(blob.size() - 3).read(tail)).isEqualTo(3);
      assertThat(new String(tail.array(), 0, 3, UTF_8)).isEqualTo("CCC");
      assertThat(blob.read(tail)).isEqualTo(-1);
    }
  }

  @Test
  void aReferenceStaysOneAndAnIngestedBlobOutlivesItsSource() throws Exception {
    Path source = Files.writeString(dir.resolve("my photo.jpg"), "picture");
    Dataset<Row> uris =
        spark.sql(
            "SELECT 20L id, '%s' b, NULL s UNION ALL SELECT 21, '%s', NULL"
                .formatted(source, source.toUri()));
    assertFails(() -> uris.writeTo("cat.t").option("blob_uri_columns", "b").append())
        .contains("column 'b'", "my photo.jpg", "allow_external_blob_outside_bases");
    uris.writeTo("cat.t")
        .option("blob_uri_columns", "b")
        .option("allow_external_blob_outside_bases", true)
        .append();
    uris.drop("s")
        .write()
        .format("lance")
        .option("blob_uri_columns", "B")
        .option("external_blob_mode", "ingest")
        .save(path("ingested"));
    sql("UPDATE cat.t SET id = id + 10 WHERE id >= 20");
    assertThat(
            rows("SELECT DISTINCT string(b), b__blob_size, b__blob_uri FROM cat.t WHERE id >= 30"))
        .containsExactly("picture|7|" + source.toUri());
    Files.delete(source);
    assertThat(rows(load(path("ingested")).selectExpr("string(b)", "b__blob_uri")))
        .containsExactly("picture|NULL", "picture|NULL");
    assertFails(
            () ->
                uris.writeTo("cat.t")
                    .option("blob_uri_columns", "b")
                    .option("external_blob_mode", "ingest")
                    .append())
        .contains("my photo.jpg", "cannot be read");
    assertFails(() -> uris.writeTo("cat.t").option("blob_uri_columns", "b, id").append())
        .contains("names 'id'");
  }

  @Test
  void packsEndAtTheirThreshold() throws IOException {
    writer("SELECT id, b FROM given")
        .option("b.lance.type", "blob")
        .option("blob_pack_file_size_threshold", "1m")
        .save(path("u"));
    assertThat(files(path("u"))).filteredOn(file -> file.endsWith(".blob")).hasSize(4);
    assertThat(rows(load(path("u")).selectExpr("id", "md5(b)")))
        .isEqualTo(rows("SELECT id, md5(b) FROM given"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1"})
  void blobsOfTheFirstGenerationAreReadAndWritten(String format) {
    Schema schema =
        new Schema(
            List.of(
                Fields.of("id", new ArrowType.Int(64, true), true),
                Fields.with(
                    Fields.of("b", ArrowType.LargeBinary.INSTANCE, true),
                    Fields.OLD_BLOB,
                    "true")));
    OtherClient.create(pathOf("old"), schema, format);
    sql(
        "INSERT INTO cat.old SELECT id, b FROM given WHERE id < 5",
        "UPDATE cat.old SET id = id + 0 WHERE id < 3");
    assertThat(rows("SELECT id, md5(b) FROM cat.old WHERE id < 4"))
        .isEqualTo(rows("SELECT id, md5(b) FROM given WHERE id < 4"));
  }

  @Test
  void whatLanceCannotReadBackIsRefusedAtCreation() {
    assertFails(
            "CREATE TABLE cat.u (a ARRAY<BINARY>) USING lance TBLPROPERTIES ('a.element.lance.type'"
                + " = 'blob')")
        .contains("Column 'a'", "inside a list");
    assertFails(
            "CREATE TABLE cat.u (b BINARY) USING lance TBLPROPERTIES ('b.lance.type' = 'blob',"
                + " data_storage_version = '2.1')")
        .contains("2.2 or later");
  }
}
