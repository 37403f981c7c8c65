package dev.sparklance.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.ipc.ScanOptions;

/** Conditions on arrays, JSON and substrings give Spark's rows, with and without indexes. */
@Tag("slow")
class FunctionFiltersTest extends LanceTest {
  private static final List<String> VALUES =
      List.of(
          "\"a\"",
          "\"b c\"",
          "\"\"",
          "\"5\"",
          "5",
          "-3",
          "5.7",
          "1e3",
          "12345678901234567890",
          "-0.0",
          "true",
          "null",
          "\"q\\\"t\\\\\\n\"",
          "\"é😀\"",
          "{\"x\":1.50}",
          "[1,null,\"a\"]",
          "\" 7 \"",
          "\"NaN\"");

  private static final List<String> ARRAYS =
      List.of(
          "array_contains(tags, 'red')",
          "array_contains(tags, 'it''s 😀')",
          "NOT array_contains(tags, 'red')",
          "array_contains(s.nums, 3)",
          "array_contains(nums, 3) OR id = 8",
          "arrays_overlap(tags, array('red', NULL, 'blue'))",
          "NOT arrays_overlap(array(1, 2), nums)",
          "array_contains(tags, 'red') AND NOT (array_contains(nums, 1) OR id > 40)");

  private static final List<String> JSON =
      List.of(
          "$v = 'a'",
          "$v = ''",
          "$v = '5'",
          "$v = '1000.0'",
          "$v = 'true'",
          "$v = 'é😀'",
          "$v = 'q\"t\\\\\\n'",
          "$v = '{\"x\":1.5}'",
          "$v <> 'a'",
          "'a' <= $v",
          "$v < '6'",
          "$v IN ('a', '5', '5.7')",
          "$v NOT IN ('a', '5')",
          "$v LIKE '%t%'",
          "$v IS NOT NULL",
          "try_cast($v AS INT) = 7",
          "try_cast($v AS DOUBLE) > 5.5",
          "try_cast($v AS DOUBLE) = 0",
          "NOT try_cast($v AS DECIMAL(30)) < 6",
          "get_json_object(j, '$.v[1]') = 'null'",
          "get_json_object(j, \"$['in-ner'].n\") > 50",
          "get_json_object(j, '$.in-ner.n') = '17'",
          "double(get_json_object(j, '$.f')) <= 1.5",
          "get_json_object(s.j, '$.v') = 'a'");

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRowsAreSparks(boolean indexed) {
    create(indexed);
    if (indexed) {
      sql(
          "CREATE INDEX labels ON cat.t (tags)",
          "CREATE INDEX numbers ON cat.t USING label_list (nums)",
          "CREATE INDEX mixed ON cat.t (j) OPTIONS (path = 'v')",
          "CREATE INDEX whole ON cat.t (j) OPTIONS (path = '$.in-ner.n')",
          "CREATE INDEX floats ON cat.t USING json (j) OPTIONS (path = '$.f')",
          "CREATE INDEX grams ON cat.t USING ngram (body)",
          "DELETE FROM cat.t WHERE id = 18",
          "UPDATE cat.t SET id = -id WHERE id = 36");
    }
    spark
        .createDataFrame(spark.table("cat.t").collectAsList(), spark.table("cat.t").schema())
        .createOrReplaceTempView("plain");
    Stream.concat(
            ARRAYS.stream(),
            JSON.stream()
                .map(
                    each ->
                        each.replace("$v ", "get_json_object(j, '$.v') ")
                            .replaceAll("\\$v$", "get_json_object(j, '\\$.v')")))
        .forEach(condition -> assertThat(assertSameRows(condition)).contains("PushedFunctions"));
    Stream.of("%row1%", "%w1%", "%w-1%", "%ROW%", "%é r%", "%é row%")
        .forEach(pattern -> assertSameRows("body LIKE '%s'".formatted(pattern)));
    assertSameRows("array_contains(tags, 'red') IS NULL");
    assertSameRows("get_json_object(j, '$.v') IS NULL");
  }

  /** The JSON indexes have several pages, in another order than the rows. */
  @Test
  void indexesAnswerTheirConditions() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('j.lance.type' = 'json') AS SELECT id,"
            + " array(concat('t', id)) AS tags, concat('row', id, 'x') AS body,"
            + " to_json(named_struct('a', concat('v', id), 'n', hash(id) % 100000)) AS j FROM"
            + " range(0, 9000, 1, 3)",
        "SET spark.lance.cost_model_divisor = 1000",
        "CREATE INDEX labels ON cat.t (tags)",
        "CREATE INDEX grams ON cat.t USING ngram (body)",
        "CREATE INDEX a ON cat.t (j) OPTIONS (path = '$.a')",
        "CREATE INDEX n ON cat.t (j) OPTIONS (path = '$.n')");
    Map.of(
            "array_contains(tags, 't7777')", "labels",
            "body LIKE '%w7777x%'", "grams",
            "get_json_object(j, '$.a') = 'v7777'", "a",
            "double(get_json_object(j, '$.n')) = hash(7777L) % 100000", "n")
        .forEach(
            (condition, index) -> {
              Dataset<Row> query = spark.sql("SELECT id FROM cat.t WHERE " + condition);
              assertThat(rows(query)).containsExactly("7777");
              assertThat(query.queryExecution().executedPlan().toString())
                  .contains("Indexes: [%s]".formatted(index));
              assertThat(query.rdd().getNumPartitions())
                  .as("the tasks for " + condition)
                  .isEqualTo(1);
            });
    assertThat(
            OtherClient.column(
                pathOf("t"),
                "id",
                new ScanOptions.Builder().filter("json_get_string(j, '$.a') = 'v7777'")))
        .containsExactly("7777");
  }

  @Test
  void changesAndSearchesTakeThem() {
    create(false);
    List<String> kept =
        rows(
            "SELECT id FROM cat.t WHERE (array_contains(tags, 'red') OR get_json_object(j, '$.v') ="
                + " 'a') IS NOT TRUE");
    assertThat(
            rows(
                "SELECT id FROM text_search('cat.t', 'é', 100, column => 'body', filter =>"
                    + " \"array_contains(tags, 'red')\")"))
        .isNotEmpty()
        .isEqualTo(
            rows(
                "SELECT id FROM cat.t WHERE array_contains(tags, 'red') IS TRUE AND body IS NOT"
                    + " NULL"));
    sql("DELETE FROM cat.t WHERE array_contains(tags, 'red') OR get_json_object(j, '$.v') = 'a'");
    assertThat(rows("SELECT id FROM cat.t")).hasSizeBetween(20, 70).isEqualTo(kept);
  }

  @Test
  void aJsonIndexNeedsAJsonColumnAndAPath() {
    create(false);
    assertFails("CREATE INDEX i ON cat.t (j)").contains("OPTIONS (path = '$.author.name')");
    assertFails("CREATE INDEX i ON cat.t (j) OPTIONS (path = '$.a[*]')").contains("not '$.a[*]'");
    assertFails("CREATE INDEX i ON cat.t USING json (body) OPTIONS (path = 'a')")
        .contains("the Lance type json");
    assertFails("CREATE INDEX i ON cat.t USING label_list (body)").contains("Give an array");
  }

  /** Returns the plan. */
  private String assertSameRows(String condition) {
    Dataset<Row> query = spark.sql("SELECT id FROM cat.t WHERE " + condition);
    assertThat(rows(query))
        .as(condition)
        .isEqualTo(rows("SELECT id FROM plain WHERE " + condition));
    return query.queryExecution().executedPlan().toString();
  }

  private void create(boolean stableRowIds) {
    spark
        .udf()
        .register(
            "doc",
            (UDF1<Long, String>)
                id ->
                    id % 20 == 19
                        ? null
                        : "{%s\"in-ner\": {\"n\": %d}, \"f\": %s}"
                            .formatted(
                                id % 20 < VALUES.size()
                                    ? "\"v\": " + VALUES.get((int) (id % 20)) + ", "
                                    : "",
                                id,
                                id / 4.0),
            DataTypes.StringType);
    sql(
        """
        CREATE TABLE cat.t USING lance TBLPROPERTIES ('j.lance.type' = 'json', 's.j.lance.type' = 'json', max_rows_per_file = 40, enable_stable_row_ids = %s) AS
        SELECT *, if(id %% 13 = 0, NULL, struct(nums, j)) AS s FROM (
          SELECT id, doc(id) AS j, if(id %% 11 = 0, NULL, concat('é row', id)) AS body,
            CASE id %% 6 WHEN 0 THEN NULL WHEN 1 THEN array() WHEN 2 THEN array('red', NULL) WHEN 3 THEN array(NULL, 'Red') WHEN 4 THEN array('blue', 'it''s 😀') ELSE array('green') END AS tags,
            if(id %% 7 = 0, NULL, array(int(id %% 5), nullif(int(id %% 4), 0))) AS nums
          FROM range(0, 80, 1, 1))\
        """
            .formatted(stableRowIds));
  }
}
