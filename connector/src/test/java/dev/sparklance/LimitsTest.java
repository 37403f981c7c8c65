package dev.sparklance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.schema.Jsonb;
import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each limit that the manual states, from both sides. */
@Tag("slow")
class LimitsTest extends LanceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {"named_struct('f', %s);1", "array(%s);1", "map(1, %s);2"})
  void aTypeNestsSixtyLevels(String wrapper, int levelsEach) throws IOException {
    String value = "7";
    for (int levels = 1; levels + levelsEach <= 60; levels += levelsEach) {
      value = wrapper.formatted(value);
    }
    String deepest = "SELECT " + value + " deep";
    String deeper = "SELECT " + wrapper.formatted(value) + " deep";

    writer(deepest).save(path("t"));

    assertThat(rows(load(path("t")))).isEqualTo(rows(deepest));
    assertFails(() -> writer(deeper).save(path("u"))).contains("more than 60 levels", "Flatten it");
    assertThat(files(path("u"))).isEmpty();
  }

  @Test
  void jsonNestsTwoHundredLevels() {
    String deepest = "[".repeat(200) + "]".repeat(200);
    sql(
        "CREATE TABLE cat.t (j STRING) USING lance TBLPROPERTIES ('j.lance.type' = 'json')",
        "INSERT INTO cat.t VALUES ('" + deepest + "')");

    assertFails("INSERT INTO cat.t VALUES ('[" + deepest + "]')")
        .contains("cat.default.t", "nesting depth", "200");
    assertThat(rows("SELECT j FROM cat.t")).containsExactly(deepest);
    assertThat(version("t")).isEqualTo(2);
  }

  /** Spark's copies of such a value would not fit the tests' heap. */
  @Test
  void jsonHoldsLessThan256Megabytes() {
    String members = ("\"" + "x".repeat(1 << 20) + "\",").repeat(256);
    assertThatThrownBy(() -> Jsonb.fromText("[" + members + "0]"))
        .hasMessageContaining("larger than 256 MB");
  }

  @ParameterizedTest
  @CsvSource({"19999,true", "20001,false"})
  void aLongerListIsLeftToSpark(int length, boolean pushed) {
    sql("CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, 50000, 1, 1)");
    Object[] keys = LongStream.range(0, length).map(i -> i * 2).boxed().toArray();
    Dataset<Row> found = spark.table("cat.t").where(functions.col("id").isin(keys));

    assertThat(found.collectAsList()).hasSize(length);
    assertThat(found.queryExecution().executedPlan().toString().contains("INSET"))
        .isEqualTo(!pushed);
  }

  @Test
  void aValueOfAHundredMegabytesRoundTrips() {
    String values =
        "SELECT id, repeat(md5(string(id)), IF(id = 1, 3300000, 1)) s FROM range(0, 3, 1, 1)";
    sql("CREATE TABLE cat.t USING lance AS " + values);

    assertThat(rows("SELECT id, length(s), md5(s) FROM cat.t"))
        .isEqualTo(rows("SELECT id, length(s), md5(s) FROM (" + values + ")"));
  }

  @Test
  void aBlobOfTwoGigabytesIsReferredToButNotCopiedIn() throws IOException {
    try (RandomAccessFile film = new RandomAccessFile(path("film"), "rw")) {
      film.setLength(2L << 30);
    }
    Supplier<DataFrameWriter<Row>> write =
        () ->
            writer("SELECT '" + dir.resolve("film").toUri() + "' film")
                .option("film.lance.type", "blob")
                .option("blob_uri_columns", "film");

    assertFails(() -> write.get().option("external_blob_mode", "ingest").save(pathOf("t")))
        .contains("at most 2 GB", "Refer to it instead");
    write.get().option("allow_external_blob_outside_bases", true).save(pathOf("t"));

    assertThat(rows("SELECT film__blob_size FROM cat.t")).containsExactly("2147483648");
  }
}
