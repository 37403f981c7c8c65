package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.format.Pages;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.ReadPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the JVM decodes is what was written, whichever encodings lance-core chose. */
@Tag("slow")
class DecoderTest extends LanceTest {
  /** Whole numbers that make Lance choose each of its encodings, and the widths of packed bits. */
  private static final List<String> PATTERNS =
      List.of(
          "7",
          "id div 300",
          "id % 3",
          "pmod(hash(id), 101)",
          "pmod(xxhash64(id), shiftleft(1L, int(id div 1024 % 63)))",
          "xxhash64(id)",
          "xxhash64(id % 150)",
          "-id");

  /** How to make a value of each type from such a number. */
  private static final List<String> TYPES =
      List.of(
          "$ % 2 = 0",
          "tinyint($ % 128)",
          "smallint($ % 32768)",
          "int($ % 2147483648)",
          "bigint($)",
          "float($)",
          "$ / 8D",
          "CAST($ % 10000000000000000 AS DECIMAL(18, 2))",
          "date_from_unix_date(int($ % 100000))",
          "timestamp_micros($ % 100000000000000)",
          "repeat(concat('é', $), int(abs($ % 3)))",
          "CAST(string($) AS BINARY)");

  private static final List<String> NULLS =
      List.of("false", "id % 7 = 3", "id div 900 % 2 = 1", "id <> 1030", "true");

  @ParameterizedTest
  @CsvSource({
    "2.2, none, 9000",
    "2.1, none, 5121",
    "2.2, lz4, 4160",
    "2.2, zstd, 2050",
    "2.1, zstd, 700"
  })
  void everyEncodingOfEveryFlatType(String format, String codec, int rows) {
    List<String> columns = new ArrayList<>(List.of("id"));
    for (String type : TYPES) {
      for (String pattern : PATTERNS) {
        String isNull = NULLS.get((columns.size() + rows) % NULLS.size());
        columns.add(
            "if(%s, NULL, %s) AS c%d"
                .formatted(isNull, type.replace("$", "(" + pattern + ")"), columns.size()));
      }
    }
    String source = "SELECT %s FROM range(0, %d, 1, 1)".formatted(String.join(", ", columns), rows);
    writer(source)
        .option("data_storage_version", format)
        .option("compression", codec)
        .saveAsTable("cat.t");
    List<Row> written = spark.sql(source).collectAsList();
    try (ReadPaths paths = new ReadPaths()) {
      assertThat(spark.table("cat.t").collectAsList()).isEqualTo(written);
      // So few rows of a block are picked out of it, and with more the block is unpacked.
      for (int step : List.of(3, 97)) {
        List<Row> some = written.stream().filter(row -> row.getLong(0) % step == 1).toList();
        assertThat(
                spark
                    .table("cat.t")
                    .where(
                        functions
                            .col("id")
                            .isInCollection(some.stream().map(row -> row.get(0)).toList()))
                    .collectAsList())
            .isEqualTo(some);
      }
      assertDecoded(paths);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "id % 5 = 2"})
  void longStringsAndVectorsOverSeveralPages(String isNull) {
    String source =
        """
        SELECT id, if(%s, NULL, repeat(md5(string(id)), int(id %% 150))) AS body,
          if(%<s, NULL, CAST(repeat(string(id), int(id %% 200)) AS BINARY)) AS bytes,
          if(%<s, NULL, array_repeat(float(id), 600)) AS large, array(float(id), -1F, 0.5F) AS small
        FROM range(0, 9000, 1, 1)\
        """
            .formatted(isNull);
    writer(source)
        .option("large.lance.type", "vector(600)")
        .option("small.lance.type", "vector(3)")
        .saveAsTable("cat.t");
    sql(
        "DELETE FROM cat.t WHERE id % 11 = 0",
        "CREATE TEMP VIEW written AS SELECT * FROM (%s) WHERE id %% 11 <> 0".formatted(source));
    assertThat(Pages.of(snapshot(pathOf("t")), 0, Set.of(3)).get(0)).hasSizeGreaterThan(1);
    try (ReadPaths paths = new ReadPaths()) {
      for (String condition :
          List.of(
              "true",
              "id IN (1, 2, 3, 7, 11, 4500, 8999)",
              "contains(body, 'abc')",
              "bytes IS NULL OR id > 8000")) {
        String query = "SELECT count(*), sum(hash(*)) FROM %s WHERE " + condition;
        assertThat(rows(query.formatted("cat.t")))
            .as(condition)
            .isEqualTo(rows(query.formatted("written")));
      }
      assertDecoded(paths);
    }
  }

  @Test
  void fragmentsThatOnlyLanceDecodesKeepTheirPlace() {
    sql("CREATE TABLE cat.t (id BIGINT, body STRING)");
    // Lance compresses each value of more than 32 KiB apart.
    for (int size : List.of(1, 40_000, 40_000, 2, 40_000)) {
      sql(
          "INSERT INTO cat.t SELECT %d, repeat(string(id), %d) FROM range(0, 3, 1, 1)"
              .formatted(version("t"), size));
    }
    try (ReadPaths paths = new ReadPaths()) {
      assertThat(ordered("SELECT id, length(body) FROM cat.t WHERE body LIKE '1%'"))
          .containsExactly("1|1", "2|40000", "3|40000", "4|2", "5|40000");
      assertThat(paths.counts()).containsEntry(ReadPath.DECODE, 2L).containsKey(ReadPath.FETCH);
    }
  }

  @Test
  void stableIdsAreThoseThatLanceGives() {
    sql(
        "CREATE TABLE cat.t TBLPROPERTIES (enable_stable_row_ids = true) AS SELECT id FROM range(0,"
            + " 6000, 1, 3)");
    // Compaction lists what is left as a range with holes, a bitmap, or the ids themselves.
    for (String gone :
        List.of("false", "id % 997 = 5", "id < 2000 AND id % 3 = 0", "id % 101 <> 1")) {
      sql(
          "DELETE FROM cat.t WHERE " + gone,
          "CALL cat.system.compact('t')",
          "SET spark.lance.jvm_decoder=false");
      List<String> expected = ordered("SELECT id, _rowid, _rowaddr, _fragid FROM cat.t");
      sql("SET spark.lance.jvm_decoder=true");
      try (ReadPaths paths = new ReadPaths()) {
        assertThat(ordered("SELECT id, _rowid, _rowaddr, _fragid FROM cat.t"))
            .as(gone)
            .isNotEmpty()
            .isEqualTo(expected);
        assertDecoded(paths);
      }
    }
  }

  @Test
  void theRowsThatATopNFetchesAreItsFirst() {
    sql(
        "CREATE TABLE cat.t AS SELECT id, named_struct('n', id, 'text', string(id)) AS s FROM"
            + " range(0, 500, 1, 1)");
    try (ReadPaths paths = new ReadPaths()) {
      assertThat(
              spark
                  .sql("SELECT * FROM cat.t WHERE id > 5 ORDER BY id DESC LIMIT 2")
                  .collectAsList())
          .map(row -> row.getLong(0))
          .containsExactly(499L, 498L);
      assertThat(paths.taken()).contains(ReadPath.FETCH);
    }
  }

  @Test
  void aDamagedPageIsAnErrorThatNamesTheTable() throws IOException {
    sql("CREATE TABLE cat.t AS SELECT id FROM range(0, 5000, 1, 1)");
    Path file = Path.of(pathOf("t"), "data", files(pathOf("t") + "/data").get(0));
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, 64, 200, (byte) 0x7f);
    Files.write(file, bytes);
    assertFails("SELECT sum(id) FROM cat.t")
        .contains("Could not read Lance table", "fragment 0 is damaged", "Restore");
  }

  private static void assertDecoded(ReadPaths paths) {
    assertThat(paths.taken())
        .contains(ReadPath.DECODE)
        .doesNotContain(ReadPath.SCAN, ReadPath.FILTERED_SCAN, ReadPath.FETCH);
  }
}
