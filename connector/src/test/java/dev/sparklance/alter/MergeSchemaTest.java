package dev.sparklance.alter;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An append with mergeSchema changes no value, stored or incoming. */
class MergeSchemaTest extends LanceTest {
  private void append(String query) {
    writer(query).option("mergeSchema", true).mode("append").save(pathOf("t"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "1;2.7D;double;1.0;2.7",
        "1.25;0.0049;decimal(5,4);1.2500;0.0049",
        "1;5000000000;bigint;1;5000000000",
        "DATE'2020-01-01';TIMESTAMP_NTZ'2020-01-02 03:04:05';timestamp_ntz;2020-01-01"
            + " 00:00:00;2020-01-02 03:04:05",
        "'007';2;string;007;2",
        "1L;2D;bigint;1;2",
        "map(1, array(1));map(2Y, array(2.5D));map<int,array<double>>;{1 -> [1.0]};{2 -> [2.5]}",
        "named_struct('a', 1, 'b', 1L);named_struct('B', 2, 'c', 'x', 'a',"
            + " 2.5);struct<a:decimal(11,1),b:bigint,c:string>;{1.0, 1, null};{2.5, 2, x}"
      })
  void bothValuesAreKept(String stored, String given, String type, String first, String second) {
    sql("CREATE TABLE cat.t AS SELECT 1 id, %s c".formatted(stored));
    append("SELECT 2 id, %s c".formatted(given));

    assertThat(ordered("SELECT typeof(c), string(c) FROM cat.t ORDER BY id"))
        .containsExactly(type + "|" + first, type + "|" + second);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "DATE'2020-01-01';TIMESTAMP'2020-01-02 03:04:05';'c' is DATE, which cannot hold 2020-01-02"
            + " 03:04:05",
        "array(1L);array(2.7D);'c.element' is BIGINT, which cannot hold 2.7",
        "1D;9007199254740993L;cannot hold 9007199254740993",
        "1;'007';cannot take the source's STRING"
      })
  void aValueThatWouldBeCutFailsTheWrite(String stored, String given, String message) {
    sql("CREATE TABLE cat.t AS SELECT %s c".formatted(stored));

    assertFails(() -> append("SELECT %s c, 1 extra".formatted(given))).contains(message);
    assertThat(version("t")).isEqualTo(1);
  }

  @Test
  void aDataFramesMergeOnlyWidensToo() {
    sql("CREATE TABLE cat.t AS SELECT 1 id, '007' c, 1 n");
    Dataset<Row> source = spark.sql("SELECT 2 id, 2 c, 2.5D n");
    source
        .mergeInto("cat.t", col("t.id").equalTo(source.col("id")))
        .whenMatched()
        .updateAll()
        .whenNotMatched()
        .insertAll()
        .withSchemaEvolution()
        .merge();

    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1|007|1.0", "2|2|2.5");
  }

  @Test
  void aColumnKeepsItsIndexAndItsLanceType() {
    sql(
        "CREATE TABLE cat.t TBLPROPERTIES ('v.lance.type' = 'vector(1)') AS SELECT 1 id, array(1F)"
            + " v",
        "CREATE INDEX by_id ON cat.t USING btree (id)");
    append("SELECT 2L id, array(0.1D) v");

    assertFails(() -> append("SELECT 5000000000 id")).contains("cannot hold 5000000000");
    assertThat(rows("SELECT typeof(id), id, v FROM cat.t"))
        .containsExactly("int|1|[1.0]", "int|2|[0.1]");
    assertThat(rows("SELECT * FROM cat.t.indexes")).hasSize(1);
  }

  @Test
  void aColumnThatIsLeftOutGetsItsDefault() throws Exception {
    sql(
        "CREATE TABLE cat.t (id INT, lang CHAR(3) NOT NULL DEFAULT 'en', day DATE DEFAULT"
            + " current_date())",
        "CREATE TABLE cat.source AS SELECT 1 id");
    spark
        .readStream()
        .table("cat.source")
        .writeStream()
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", path("checkpoint"))
        .toTable("cat.t")
        .awaitTermination();
    append("SELECT 2 id");
    writer("SELECT 3 id").mode("append").save(pathOf("t"));
    sql(
        "MERGE INTO cat.t t USING (SELECT 4 id) s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT"
            + " MATCHED THEN INSERT (id) VALUES (s.id)");

    assertThat(rows("SELECT id, lang, day IS NULL FROM cat.t"))
        .containsExactly("1|en |false", "2|en |false", "3|en |false", "4|en |false");
    assertFails(() -> append("SELECT 5 id, 'long' lang")).contains("EXCEED_LIMIT_LENGTH");
  }
}
