package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.NodeTables;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** vector_search, and the read options that do the same. */
class VectorSearchTest extends SearchFixture {

  @ParameterizedTest
  @CsvSource({"l2,8.0", "cosine,0.2", "dot,-7.0"})
  void distancesAreTheSameWithAndWithoutAnIndex(String metric, String distance) {
    sql(
        "CREATE TABLE cat.t (id INT, v ARRAY<FLOAT>) USING lance TBLPROPERTIES ('v.lance.type' ="
            + " 'vector(2)')",
        "INSERT INTO cat.t VALUES (1, array(4, 3)), (2, array(-9, 1)), (3, NULL), (4, array(-9,"
            + " -9))");
    String search = "SELECT id, round(_distance, 3) FROM vector_search('cat.t', array(2, 0), 1%s)";
    String expected = "1|" + (metric.equals("l2") ? "13.0" : distance);
    assertThat(rows(search.formatted(", metric => '" + metric.toUpperCase(Locale.ROOT) + "'")))
        .containsExactly(expected);
    sql("CREATE INDEX i ON cat.t USING ivf_flat (v) OPTIONS (metric = '%s')".formatted(metric));
    assertThat(rows(search.formatted(""))).containsExactly(expected);
    assertThat(rows(search.formatted(", metric => 'l2'"))).containsExactly("1|13.0");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFilterAppliesBeforeTheTopKAndWhereAfter(boolean indexed) {
    create(600);
    if (indexed) {
      sql(
          "CREATE INDEX i ON cat.t (v) OPTIONS (num_partitions = 4)",
          "CREATE INDEX by_id ON cat.t (id)");
    }
    append(600, 700);
    sql("DELETE FROM cat.t WHERE id % 4 = 1");
    for (String filter :
        List.of(
            "N = 3",
            "id < 4",
            "reverse(body) LIKE '7%' AND n > 1",
            "id IN (SELECT id * 9 FROM range(50))",
            "false")) {
      assertThat(nearest(8, ", filter => \"" + filter + "\""))
          .as(filter)
          .isEqualTo(trulyNearest(8, filter));
    }
    assertThat(nearest(8, ", nprobes => 1, filter => 'id % 50 = 0'")).hasSize(8);
    assertThat(
            ordered("SELECT id FROM vector_search('cat.t', %s, 20) WHERE n = 3".formatted(QUERY)))
        .isEqualTo(
            trulyNearest(20, "true").stream().filter(id -> Integer.parseInt(id) % 7 == 3).toList());
    assertThat(nearest(5, ", offset => 5")).isEqualTo(trulyNearest(10, "true").subList(5, 10));
    assertThat(nearest(Integer.MAX_VALUE, "")).hasSize(525);
  }

  @Test
  void nprobesBoundsThePartitionsThatAreSearched() {
    create(600);
    sql("CREATE INDEX i ON cat.t USING ivf_flat (v) OPTIONS (num_partitions = 16)");
    assertThat(nearest(30, "")).isEqualTo(trulyNearest(30, "true"));
    String join = "SELECT _query.id, id FROM knn_join('cat.t', 'cat.t', 'v', 5, %s)";
    assertThat(rows(join.formatted("nprobes => 1")))
        .hasSize(3000)
        .isNotEqualTo(rows(join.formatted("exact => true")));
  }

  @Test
  void manyUncoveredRowsAreSearchedByTasksAndMerged() {
    String rows = "SELECT id, array_repeat(float(id), 1024) AS v FROM range(%d, %d, 2, 2)";
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(1024)') AS "
            + rows.formatted(0, 100),
        "CREATE INDEX i ON cat.t USING ivf_flat (v)",
        "INSERT INTO cat.t " + rows.formatted(1, 4400));
    assertThat(ordered("SELECT id FROM vector_search('cat.t', array_repeat(98.2, 1024), 5)"))
        .containsExactly("98", "99", "97", "96", "101");
  }

  @Test
  void theQueryIsAnyConstantAndTheResultComposes() {
    create(200);
    spark
        .udf()
        .register(
            "embed",
            (UDF1<Integer, float[]>) x -> new float[] {x, 0, 0, 0, 0, 0, 0, 0},
            DataTypes.createArrayType(DataTypes.FloatType));
    assertThat(ordered("SELECT id FROM vector_search('cat.t', embed(9), 1 + 1, metric => 'dot')"))
        .isEqualTo(ordered("SELECT id FROM cat.t ORDER BY v[0] DESC LIMIT 2"));
    assertThat(
            rows(
                "WITH q AS (SELECT v FROM cat.t WHERE id = 17) SELECT id, _distance FROM vector_search(k => 1, query_vector => (SELECT v FROM q), table => '%s')"
                    .formatted(pathOf("t"))))
        .containsExactly("17|0.0");
    sql("CREATE TEMP VIEW near AS SELECT * FROM vector_search('cat.t', %s, 4)".formatted(QUERY));
    assertThat(
            rows(
                "SELECT count(*) FROM near a JOIN near b USING (_distance) JOIN cat.t t ON t.id ="
                    + " a.id"))
        .containsExactly("4");
    assertThat(
            rows(
                "SELECT s._rowid = t._rowid, s._rowaddr = t._rowaddr, s._fragid = t._fragid FROM vector_search('cat.t', %s, 1) s JOIN cat.t t ON s.id = t.id"
                    .formatted(QUERY)))
        .containsExactly("true|true|true");
    assertThat(rows("SELECT count(*) FROM near")).containsExactly("4");
  }

  @Test
  void eachQueryReadsTheLatestVersionUnlessItNamesOne() {
    create(50);
    List<String> first = nearest(3, "");
    Dataset<Row> search = spark.sql("SELECT * FROM vector_search('cat.t', %s, 3)".formatted(QUERY));
    sql("DELETE FROM cat.t WHERE id = " + first.get(0));
    assertThat(ordered(search.select("id"))).isEqualTo(trulyNearest(3, "true")).isNotEqualTo(first);
    assertThat(nearest(3, ", version => 1")).isEqualTo(first);
    sql("DELETE FROM cat.t");
    assertThat(nearest(3, "")).isEmpty();
  }

  @Test
  void readOptionsSearchPathsAndNamedTables() {
    create(200);
    Map<String, String> options =
        Map.of(
            "query_vector",
            QUERY.replace("array(", "[").replace(")", "]"),
            "K",
            "4",
            "filter",
            "n = 1");
    Dataset<Row> byPath = spark.read().format("lance").options(options).load(pathOf("t"));
    assertThat(byPath.columns()).containsExactly("id", "n", "body", "v", "_distance");
    assertThat(ordered(byPath.select("id"))).isEqualTo(trulyNearest(4, "n = 1"));
    assertThat(ordered(spark.read().options(options).table("cat.t").select("id", "_distance")))
        .isEqualTo(ordered(byPath.select("id", "_distance")));
    assertThat(
            rows(
                spark
                    .read()
                    .format("lance")
                    .option("query", "w7")
                    .load(pathOf("t"))
                    .where("_score > 0")
                    .select("id")))
        .containsExactly("7");
    assertFails(() -> spark.read().option("k", "3").table("cat.t").collect())
        .contains("'k' means nothing to a plain read");
    assertFails("SELECT _distance FROM cat.t").contains("this read has no '_distance'");
  }

  @Test
  void multivectorsSumTheDistanceOfEachQueryVectorToItsNearest() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'multivector(8)') AS SELECT"
            + " id, slice(array(v, reverse(v), array_sort(v)), 1, 1 + id % 3) AS v FROM ("
            + points(0, 200)
            + ")");
    String search =
        "SELECT id, round(_distance, 3) FROM vector_search('cat.t', (SELECT reverse(v) FROM cat.t"
            + " WHERE id = 8), 3)";
    List<String> exact = ordered(search);
    assertThat(exact).hasSize(3).first().asString().matches("8\\|-?0.0");
    sql("CREATE INDEX i ON cat.t USING ivf_flat (v)");
    assertThat(ordered(search)).first().isEqualTo(exact.get(0));
    assertThat(nearest(3, "")).isEqualTo(nearest(3, ", exact => true"));
  }

  @Test
  void vectorsOfBytesAreSearchedAndNotReturnedWhole() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2, uint8)') AS"
            + " SELECT id, array(smallint(id), 1S) AS v FROM range(250)");
    assertThat(ordered("SELECT id FROM vector_search('cat.t', array(200.2, 1), 2)"))
        .containsExactly("200", "201");
  }

  @Test
  void theTableThatNodeIndexedIsSearched() throws IOException {
    NodeTables.copy("indexed", pathOf("t"));
    assertThat(rows("SELECT type, unindexed_rows FROM cat.t.indexes"))
        .containsExactly("bitmap|10", "btree|10", "fts|10", "ivf_flat|10");
    String near = "SELECT id FROM vector_search('cat.t', array(299.6, 5.5, 1, 1), 2)";
    for (int round = 0; round < 2; round++) {
      assertThat(plan(near)).contains("through index");
      assertThat(rows(near)).containsExactly("299", "300");
      assertThat(matching("zebra", "")).isEqualTo(ids("id % 50 = 5"));
      assertThat(matching("apple zebra", ", phrase => true")).isEqualTo(ids("id % 50 = 5"));
      assertThat(ids("id IN (4, 304) AND category = 'c1'")).containsExactly("304", "4");
      assertThat(refresh()).hasSize(4).noneMatch(row -> row.contains("skipped"));
    }
  }

  @Test
  void badInputIsRefusedWithTheRemedy() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)') AS SELECT 1 AS"
            + " id, array(1F, 2F) AS v, array(1F, 2F) AS list",
        "CREATE INDEX i ON cat.t (v)");
    Map.ofEntries(
            Map.entry("array(1, 2, 3), 1", "column 'v' has dimension 3, but the column has 2"),
            Map.entry("array(1, float('NaN')), 1", "NaN or NULL at position 1"),
            Map.entry("array(1, NULL), 1", "NaN or NULL at position 1"),
            Map.entry("array(1, 1e300), 1", "Infinity"),
            Map.entry("array(0, 0), 1, metric => 'cosine'", "all zeros"),
            Map.entry("array(array(1, 2), array(3, 4)), 1", "holds 2 vectors"),
            Map.entry("NULL, 1", "NULL for 'query_vector'"),
            Map.entry("'near', 1", "query_vector cannot be 'near'"),
            Map.entry("array(1, 2), 0", "'k' cannot be '0'. Give a whole number of at least 1"),
            Map.entry("array(1, 2), 1, column => 'w'", "no column 'w'. Give one of [id, v, list]"),
            Map.entry("array(1, 2), 1, column => 'LIST'", "'list.lance.type' = 'vector(N)'"),
            Map.entry("array(1, 2), 1, metric => 'near'", "Give one of l2, cosine, dot"),
            Map.entry("array(1, 2), 1, filter => 'other = 1'", "the filter \"other = 1\""),
            Map.entry("array(1, 2), 1, filter => 'id = 1) OR (true'", "is not a condition"),
            Map.entry("array(1, 2), 1, limit => 3", "no argument 'limit'"))
        .forEach(
            (arguments, message) ->
                assertFails("SELECT * FROM vector_search('cat.t', " + arguments + ")")
                    .as(arguments)
                    .contains(message));
    assertFails("SELECT * FROM cat.t q, LATERAL vector_search('cat.t', q.v, 1)")
        .contains("use knn_join");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void maxDistanceGivesEveryRowWithinIt(boolean indexed) {
    create(600);
    if (indexed) {
      sql("CREATE INDEX i ON cat.t USING ivf_flat (v)");
    }
    append(600, 620);
    String within =
        "aggregate(zip_with(v, %s, (a, b) -> (a - b) * (a - b)), 0D, (a, b) -> a + b) <= "
            .formatted(QUERY);
    String search = "SELECT id FROM vector_search('cat.t', " + QUERY + ", max_distance => %s)";
    assertThat(ordered(search.formatted("1.2")))
        .hasSizeBetween(200, 500)
        .isEqualTo(trulyNearest(999, within + 1.2));
    assertThat(ordered(search.formatted("0.5, filter => 'n > 1'")))
        .isNotEmpty()
        .isEqualTo(trulyNearest(999, within + "0.5 AND n > 1"));
    assertThat(nearest(3, ", max_distance => 1.2")).isEqualTo(trulyNearest(3, "true"));
    assertThat(ordered(search.formatted("-1"))).isEmpty();
  }
}
