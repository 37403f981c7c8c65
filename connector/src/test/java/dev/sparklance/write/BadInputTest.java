package dev.sparklance.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bad input gets an error that says what to do, and changes nothing. */
class BadInputTest extends LanceTest {
  private String table;
  private List<String> filesBefore;

  @BeforeEach
  void createTable() throws IOException {
    sql(
        "CREATE TABLE cat.t (id INT NOT NULL, s STRING, v ARRAY<FLOAT>) USING lance TBLPROPERTIES"
            + " ('v.arrow.fixed-size-list.size' = '2')",
        "INSERT INTO cat.t VALUES (1, 'a', array(1, 2))");
    table = pathOf("t");
    filesBefore = files(dir.toString());
  }

  @AfterEach
  void nothingChanged() throws IOException {
    assertThat(rows(load(table))).containsExactly("1|a|[1.0,2.0]");
    assertThat(files(dir.toString()))
        .filteredOn(file -> !file.startsWith("other"))
        .isEqualTo(filesBefore);
  }

  @Test
  void aMissingPath() {
    assertFails(() -> load(path("nowhere"))).contains(path("nowhere"), "no table was found");
    assertFails("SELECT * FROM lance.`" + path("nowhere") + "`")
        .contains(path("nowhere"), "no table was found");
    assertFails(() -> spark.read().format("lance").load()).contains("exactly one path");
    assertFails(() -> spark.read().format("lance").load(table, table)).contains("exactly one path");
  }

  @Test
  void aDirectoryThatHoldsSomethingElse() throws IOException {
    spark.range(1).write().parquet(path("other"));
    List<String> parquet = files(path("other"));
    assertFails(() -> load(path("other"))).contains("is not a Lance table");
    assertFails(() -> load(path("other/_SUCCESS"))).contains("is not a Lance table");
    assertFails("SELECT * FROM lance.`" + path("other") + "`").contains("is not a Lance table");
    for (SaveMode mode : SaveMode.values()) {
      assertFails(() -> writer("SELECT 1 id").mode(mode).save(path("other")))
          .contains("is not a Lance table", "new or empty directory");
    }
    assertThat(files(path("other"))).isEqualTo(parquet);
  }

  @Test
  void anUnsupportedScheme() {
    assertFails(() -> writer("SELECT 1 id").save("hdfs://localhost/t"))
        .contains("scheme is 'hdfs'");
    assertFails(() -> load("s3a://key:hush@bucket/t"))
        .contains("storage options")
        .doesNotContain("hush");
    spark.conf().set("fs.defaultFS", "hdfs://localhost");
    assertFails(() -> writer("SELECT 1 id").save(path("new")))
        .contains("scheme is 'hdfs', from fs.defaultFS");
    spark.conf().unset("fs.defaultFS");
  }

  @Test
  void aWrongVectorLength() {
    assertFails(
            "INSERT INTO cat.t SELECT id, 'x', IF(id = 40000, array(1F), array(1F, 2F)) FROM"
                + " range(0, 50000, 1, 1)")
        .contains("cat.default.t", "column 'v'", "length 1", "exactly 2 values");
  }

  @Test
  void aNullInARequiredColumn() {
    assertFails(
            () ->
                writer("SELECT CAST(NULL AS INT) id, 'x' s, array(1F, 2F) v")
                    .mode("overwrite")
                    .save(table))
        .contains("NOT_NULL", "id");
  }

  @Test
  void aMissingOrExtraColumn() {
    assertFails(() -> writer("SELECT 2 id, 'x' s").mode("append").save(table))
        .contains(table, "missing column 'v'");
    assertFails(() -> spark.table("cat.t").select("id", "s").writeTo("cat.t").append())
        .contains("missing column 'v'");
    assertFails(
            () -> writer("SELECT 2 id, 'x' s, array(1F, 2F) v, 0 extra").mode("append").save(table))
        .contains("`extra`");
  }

  @Test
  void bytesThatAreNotText() {
    assertFails("INSERT INTO cat.t VALUES (2, CAST(X'6162636465666768FF' AS STRING), NULL)")
        .contains("column 's'", "not valid UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "max_rows_per_file;0;'max_rows_per_file' cannot be '0'",
        "max_bytes_per_file;lots;'max_bytes_per_file' cannot be 'lots'",
        "enable_stable_row_ids;yes;one of true, false",
        "data_storage_version;3.0;one of 2.2",
        "compression;gzip;one of none, lz4, zstd",
        "max_row_per_file;5;Did you mean 'max_rows_per_file'",
        "maxRowsPerFile;5;Did you mean 'max_rows_per_file'",
        "verison;1;Did you mean 'version'",
        "v.lance.type;vector(0);is not a number from 1",
        "v.lance.type;vector(2;a ')' is missing",
        "v.lance.type;vektor(2);'vektor' is not a Lance type",
        "v.lance.typ;vector(2);Declare a column's type as",
        "w.lance.type;vector(2);no such column",
        "s.lance.type;vector(2);it is not an array"
      })
  void aBadOption(String key, String value, String message) {
    for (String target : List.of(table, path("new"))) {
      assertFails(
              () ->
                  writer("SELECT 2 id, 'x' s, array(1F, 2F) v")
                      .option(key, value)
                      .mode("append")
                      .save(target))
          .contains(message, target);
    }
  }

  @Test
  void aDeclarationThatContradictsTheTable() {
    assertFails(
            () ->
                writer("SELECT 2 id, 'x' s, array(1F) v")
                    .option("v.lance.type", "vector(1)")
                    .mode("append")
                    .save(table))
        .contains("stored as vector(2, float32)");
  }

  @Test
  void aBadSessionSettingOrProperty() {
    assertFails("CREATE TABLE cat.u (id INT) USING lance TBLPROPERTIES (batch_size = 'big')")
        .contains("'batch_size' cannot be 'big'");
    assertFails(
            "CREATE TABLE cat.u (id INT) USING lance TBLPROPERTIES ('storage.secret_access_key' ="
                + " 'hush')")
        .contains("cannot be a table property")
        .doesNotContain("hush");
    for (String key : List.of("spark.lance.nonsense", "spark.lance.version")) {
      spark.conf().set(key, "1");
      assertFails("SELECT * FROM cat.t")
          .containsAnyOf("no setting 'spark.lance.nonsense'", "one call only");
      spark.conf().unset(key);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "1 `a``b`;backtick",
        "1 `a.b`;no '.'",
        "1 _rowid;reserves",
        "1 a, 2 A;already exists",
        "struct() s;needs a field",
        "array(NULL) a;VOID"
      })
  void aSchemaThatLanceCouldNotReadBack(String columns, String message) {
    assertFails(() -> writer("SELECT " + columns).mode("append").save(path("new")))
        .contains(message);
  }

  @Test
  void declarationsThatWouldAbortTheJvm() {
    assertFails(
            () ->
                writer("SELECT now() t")
                    .option("t.lance.type", "timestamp(us, +05:30)")
                    .save(path("new")))
        .contains("not a time zone");
    assertFails(
            () ->
                writer("SELECT array('a') v").option("v.lance.type", "vector(1)").save(path("new")))
        .contains("a vector holds numbers");
  }

  @Test
  void aTargetThatCannotBeWritten() {
    assertFails(() -> writer("SELECT id FROM range(2000000)").save("/dev/null/t"))
        .contains("/dev/null/t")
        .containsIgnoringCase("not a directory");
  }
}
