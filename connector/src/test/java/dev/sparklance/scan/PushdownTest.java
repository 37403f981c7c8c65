package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.spark.Scala;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reaches Lance, and that it gives the right rows. */
class PushdownTest extends LanceTest {
  @BeforeEach
  void oneBigFragment() {
    sql("SET spark.lance.jvm_decoder=false");
    sql(
        """
        CREATE TABLE cat.t USING lance AS
        SELECT id, id % 10 Digit, id % 3 = 0 flag, IF(id % 7 = 0, NULL, named_struct('a', nullif(id % 2, 0), 'b', string(id))) s
        FROM range(0, 200000, 1, 1)\
        """);
  }

  @Test
  void explainShowsWhatWasPushed() {
    assertThat(plan("SELECT s.a FROM cat.t WHERE id = 5"))
        .contains("id = 5", "ReadSchema: struct<s:struct<a:bigint>>")
        .doesNotContain("Filter (");
    assertThat(plan("SELECT id FROM cat.t LIMIT 5 OFFSET 2"))
        .contains("PushedLimit: 7", "PushedOffset: 2");
    assertThat(plan("SELECT * FROM cat.t ORDER BY digit DESC LIMIT 5"))
        .contains("PushedTopN: [Digit DESC NULLS LAST]");
    assertThat(plan("SELECT count(*) FROM cat.t WHERE id > 5"))
        .contains("PushedAggregates: [COUNT(*)]");
    sql("SET spark.lance.pushdown=false");
    assertThat(plan("SELECT count(*) FROM cat.t WHERE id = 5"))
        .contains("PushedFilters: []")
        .doesNotContain("PushedAggregates");
  }

  @Test
  void aBigFragmentIsSplitAndEachRowReadOnce() {
    OtherClient.change(pathOf("t"), dataset -> dataset.delete("id % 5 = 1"));
    for (String query :
        List.of("SELECT id, flag FROM cat.t", "SELECT id, flag FROM cat.t WHERE digit <> 11")) {
      assertThat(spark.sql(query).rdd().getNumPartitions()).isEqualTo(2);
      assertThat(
              rows(
                  spark
                      .sql(query)
                      .selectExpr(
                          "count(id)", "count(DISTINCT id)", "count_if(flag = (id % 3 = 0))")))
          .containsExactly("160000|160000|160000");
    }
    assertThat(ordered("SELECT id, flag FROM cat.t LIMIT 3 OFFSET 80003"))
        .containsExactly("100004|false", "100005|true", "100007|false");
    assertThat(ordered("SELECT id FROM cat.t ORDER BY digit DESC, id DESC LIMIT 2"))
        .containsExactly("199999", "199989");
    assertThat(rows("SELECT count(*) FROM cat.t WHERE digit = 2")).containsExactly("20000");
  }

  @Test
  void boundsOnALargeTableAreRightWhoeverAppliesThem() {
    sql(
        "INSERT INTO cat.t (id, digit) SELECT IF(id % 2 = 0, id, NULL), 1 FROM range(200000,"
            + " 300000)");
    assertThat(plan("SELECT digit FROM cat.t WHERE id > 5")).contains("id > 5", "Filter (");
    assertThat(rows("SELECT count(digit) FROM cat.t WHERE id > 5")).containsExactly("249994");
    assertThat(rows("SELECT count(digit) FROM cat.t WHERE id > 5 AND flag IS NOT NULL"))
        .containsExactly("199994");
    assertThat(rows("SELECT id, digit, _rowaddr FROM cat.t WHERE id > 5 AND id < 8"))
        .containsExactly("6|6|6", "7|7|7");
  }

  @Test
  void anIndexThatAnswersPartOfAFilterLosesNoRow() {
    sql("CREATE INDEX by_digit ON cat.t USING btree (digit)");
    String late = "SELECT id FROM cat.t WHERE digit = 3 AND id % 1000 = 3 AND id > 50";
    assertThat(rows(late)).hasSize(199);
    assertThat(rows("SELECT id FROM cat.t WHERE digit = 3 AND id IN (3, 199993) LIMIT 2"))
        .containsExactly("199993", "3");
    assertThat(rows("SELECT count(*) FROM cat.t WHERE digit = 3 AND id > 50"))
        .containsExactly("19995");
  }

  @Test
  void anIndexKeepsTasksFromTheFragmentsOutsideARange() {
    sql(
        "SET spark.lance.use_statistics=false",
        "CREATE TABLE cat.u USING lance TBLPROPERTIES (max_rows_per_file = 20000) AS SELECT id FROM"
            + " range(0, 200000, 1, 1)",
        "SET spark.sql.files.maxPartitionBytes=390k");
    String range = "SELECT id FROM cat.u WHERE id >= 61000 AND id < 76000";
    assertThat(spark.sql(range).rdd().getNumPartitions()).isGreaterThan(8);
    sql("CREATE INDEX by_id ON cat.u USING btree (id)");
    assertThat(spark.sql(range).rdd().getNumPartitions()).isEqualTo(1);
    assertThat(rows(range)).hasSize(15000);
  }

  @Test
  void smallFragmentsArePacked() {
    writer("SELECT id FROM range(0, 1000, 1, 1)")
        .option("max_rows_per_file", 10)
        .save(path("small"));
    assertThat(load(path("small")).rdd().getNumPartitions()).isEqualTo(2);
    assertThat(rows(load(path("small")).selectExpr("count(DISTINCT _fragid)", "sum(id)")))
        .containsExactly("100|499500");
  }

  @Test
  void aPrunedStructKeepsItsNulls() {
    assertThat(
            rows(
                "SELECT count_if(s IS NULL), count_if(s IS NOT NULL AND s.a IS NULL), count_if((s"
                    + " IS NULL) = (id % 7 = 0)) FROM cat.t"))
        .containsExactly("28572|85714|200000");
  }

  @Test
  void aRequiredFieldUnderANullStructIsNull() {
    sql(
        "CREATE TABLE cat.u (id INT, s STRUCT<a: INT NOT NULL, b: INT>) USING lance",
        "INSERT INTO cat.u VALUES (1, NULL), (2, struct(0, 1))");
    assertThat(rows("SELECT id, s.a FROM cat.u")).containsExactly("1|NULL", "2|0");
    assertThat(rows("SELECT id FROM cat.u WHERE s.a = 0")).containsExactly("2");
  }

  @Test
  void aJoinsKeysFilterTheScan() {
    sql(
        "CREATE TABLE cat.keys USING lance AS SELECT id * 1000 k, string(id) name FROM range(5)",
        "SET spark.sql.adaptive.enabled=false");
    Dataset<Row> joined =
        spark.sql("SELECT t.id FROM cat.t JOIN cat.keys ON t.id = k WHERE reverse(name) = '3'");
    assertThat(rows(joined)).containsExactly("3000");
    List<SparkPlan> scans = Scala.list(joined.queryExecution().executedPlan().collectLeaves());
    assertThat(scans.get(0).longMetric("numOutputRows").value()).isEqualTo(1);
  }

  @Test
  void aTableThatItsFilterMakesSmallIsBroadcast() {
    sql("SET spark.sql.autoBroadcastJoinThreshold=300k");
    String join = "SELECT count(a.digit) FROM cat.t a JOIN cat.t b USING (id) WHERE b.";
    assertThat(plan(join + "digit = 3 AND b.flag = true")).contains("BroadcastHashJoin");
    assertThat(rows(join + "digit = 3 AND b.flag = true")).containsExactly("6667");
    assertThat(plan(join + "digit < 5")).doesNotContain("BroadcastHashJoin");
    assertThat(plan(join + "id > 150000")).doesNotContain("BroadcastHashJoin");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 50, 90})
  void stringsAndDecimalsAreRightWhateverShareOfRowsPasses(int percent) {
    sql(
        "CREATE TABLE cat.u USING lance AS SELECT id, id % 100 p, id % 100 * 2 - 50 q,"
            + " nullif(string(id % 3), '0') s, CAST(nullif(id % 5, 0) AS DECIMAL(9, 2)) d FROM"
            + " range(300000)");
    for (String filter : List.of("p < " + percent, "q < p AND p < " + percent)) {
      String query =
          "SELECT count(*), count(s), sum(d), sum(hash(id, s, d)) FROM cat.u WHERE " + filter;
      assertThat(rows(query))
          .isEqualTo(rows(query.replace("cat.u", "cat.u WITH (pushdown = false)")));
    }
  }

  @Test
  void aStructWithAVarcharDoesNotUpsetTheSampling() {
    sql(
        "CREATE TABLE cat.u (s STRUCT<a: BIGINT, b: VARCHAR(9)>) USING lance",
        "INSERT INTO cat.u SELECT struct(id, string(id)) FROM range(20000)",
        "SET spark.sql.autoBroadcastJoinThreshold=100k");
    assertThat(rows("SELECT u.s.b FROM cat.u JOIN cat.t ON u.s.a = id WHERE u.s.a < 2"))
        .containsExactly("0", "1");
  }

  @Test
  void onlyASmallTableIsBroadcast() {
    sql(
        "CREATE TABLE cat.small USING lance AS SELECT id FROM range(100)",
        "SET spark.sql.autoBroadcastJoinThreshold=100k");
    assertThat(plan("SELECT * FROM cat.t JOIN cat.small USING (id)")).contains("BroadcastHashJoin");
    assertThat(plan("SELECT * FROM cat.t a JOIN cat.t b USING (id)"))
        .doesNotContain("BroadcastHashJoin");
  }

  @Test
  void metadataColumnsLocateARow() {
    sql("INSERT INTO cat.t (id) VALUES (-1)");
    assertThat(rows("SELECT _fragid, _rowaddr, _rowid FROM cat.t WHERE id IN (5, -1)"))
        .containsExactly("0|5|5", "1|4294967296|4294967296");
    assertThat(spark.table("cat.t").columns()).containsExactly("id", "Digit", "flag", "s");
  }

  @Test
  void hugeFiltersNeitherCrashNorChangeTheAnswer() {
    String chain =
        IntStream.range(0, 900).mapToObj(i -> "id = " + i * 3).collect(Collectors.joining(" OR "));
    assertThat(rows("SELECT count(*) FROM cat.t WHERE " + chain)).containsExactly("900");
    String nested = "id = 0";
    for (int depth = 1; depth < 70; depth++) {
      nested = "(id = %d OR (digit <> %d AND %s))".formatted(depth, depth + 10, nested);
    }
    assertThat(rows("SELECT count(*) FROM cat.t WHERE " + nested)).containsExactly("70");
    for (int length : List.of(15_000, 30_000)) {
      Object[] keys = LongStream.range(0, length).map(i -> i * 2).boxed().toArray();
      assertThat(spark.table("cat.t").where(functions.col("id").isin(keys)).count())
          .isEqualTo(length);
    }
  }

  @Test
  void timestampLiteralsIgnoreTheJvmsZone() {
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    try {
      sql(
          "CREATE TABLE cat.u USING lance AS SELECT * FROM VALUES (1, TIMESTAMP'1969-12-31"
              + " 23:59:59.5'), (2, TIMESTAMP'2025-03-01 12:00:00') v(id, ts)");
      assertThat(rows("SELECT id FROM cat.u WHERE ts = TIMESTAMP'1969-12-31 23:59:59.5'"))
          .containsExactly("1");
      assertThat(rows("SELECT id FROM cat.u WHERE ts = TIMESTAMP'2025-03-01 12:00:00'"))
          .containsExactly("2");
    } finally {
      TimeZone.setDefault(before);
    }
  }

  @Test
  void collatedColumnsAreComparedBySpark() {
    sql(
        "CREATE TABLE cat.u (s STRING COLLATE UTF8_LCASE) USING lance",
        "INSERT INTO cat.u VALUES ('Ab'), ('aB'), ('B')");
    assertThat(rows("SELECT s FROM cat.u WHERE s = 'ab'")).containsExactly("Ab", "aB");
    assertThat(rows("SELECT s FROM cat.u ORDER BY s DESC LIMIT 1")).containsExactly("B");
  }
}
