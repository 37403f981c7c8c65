package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** knn_join: its arguments, its keys and its results, against plain SQL. */
class KnnJoinTest extends SearchFixture {
  private static final String L2 =
      "aggregate(zip_with(v, e, (a, b) -> (a - b) * (a - b)), 0D, (a, b) -> a + b)";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyQueryRowGetsWhatACrossJoinWouldGiveIt(boolean indexed) {
    create(300);
    if (indexed) {
      sql("CREATE INDEX i ON cat.t (v)");
    }
    append(300, 330);
    sql(
        "CREATE TEMP VIEW q AS SELECT id, if(id = 1000, NULL, v) AS e FROM (%s)"
            .formatted(points(1000, 1020)));
    String join =
        "SELECT _query.id, id FROM knn_join('cat.t', 'q', 'E', 3, filter => 'id % 2 = 0')";
    assertThat(rows(join)).hasSize(57).isEqualTo(crossJoin("t.id % 2 = 0", 3));
    assertThat(plan(join))
        .contains(indexed ? "through index i" : "exactly", "struct<id:int,_distance:float>");
  }

  /**
   * The small cost model cuts the queries into many blocks, and the rows into chunks and splits.
   */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void queriesAndRowsThatExceedMemoryAreJoinedInParts(boolean stableRowIds) {
    create(500, stableRowIds);
    sql("DELETE FROM cat.t WHERE id % 9 = 0", "UPDATE cat.t SET v = NULL WHERE id = 4");
    spark.conf().set("spark.lance.cost_model_divisor", "1000000");
    sql(
        "CREATE TEMP VIEW q AS SELECT /*+ REPARTITION(7) */ id, if(id = 1001, NULL, bigint(n)) AS n, v AS e FROM (%s)"
            .formatted(points(1000, 1090)));
    String join = "SELECT _query.id, id FROM knn_join('cat.t', 'q', 'e', %s)";
    assertThat(rows(join.formatted("4"))).hasSize(360).isEqualTo(crossJoin("true", 4));
    assertThat(rows(join.formatted("4, on => 'N'")))
        .hasSize(356)
        .isEqualTo(crossJoin("t.n = q.n", 4));
    assertThat(rows(join.formatted("max_distance => 1.1")))
        .hasSizeGreaterThan(5000)
        .isEqualTo(crossJoin(L2 + " <= 1.1", 1000));
    assertThat(rows(join.formatted("2, max_distance => 0.25")))
        .hasSizeBetween(10, 170)
        .isEqualTo(crossJoin(L2 + " <= 0.25", 2));
  }

  @Test
  void keysAreEqualAsTheyAreInAJoin() {
    sql(
        "CREATE TABLE cat.k USING lance TBLPROPERTIES ('v.lance.type' = 'vector(1)') AS SELECT id,"
            + " s COLLATE UTF8_LCASE AS s, d, array(float(id)) AS v FROM VALUES (1, 'a', 0D), (2,"
            + " 'A', double('-0.0')), (3, 'a', 1D), (4, 'b', 0D), (5, NULL, 0D) AS t(id, s, d)");
    assertThat(
            rows(
                "SELECT _query.s, id FROM knn_join('cat.k', TABLE(VALUES ('a', 0, array(0)), (NULL,"
                    + " 0, array(0)), ('c', 0, array(0)) AS q(s, d, e)), 'e', on => array('s',"
                    + " 'd'))"))
        .containsExactly("a|1", "a|2");
  }

  @Test
  void aSubqueryGivesTheQueriesAndEachGetsItsRowsNearestFirst() {
    create(200);
    assertThat(
            ordered(
                "WITH one AS (SELECT %s AS e) SELECT id FROM knn_join('cat.t', TABLE(SELECT e FROM one), 'e', 7)"
                    .formatted(QUERY)))
        .isEqualTo(trulyNearest(7, "true"));
    assertThat(
            rows(
                "SELECT count(*), sum(_distance) FROM knn_join('cat.t', queries => TABLE(cat.t),"
                    + " query_column => 'v', k => 1)"))
        .containsExactly("200|0.0");
    assertThat(
            rows("SELECT id FROM knn_join('cat.t', TABLE(SELECT v FROM cat.t WHERE id < 0), 'v')"))
        .isEmpty();
    assertThat(
            rows(
                "SELECT count(*) FROM knn_join('cat.t', TABLE(SELECT v FROM cat.t WHERE id < 3),"
                    + " 'v', 2000000000)"))
        .containsExactly("600");
  }

  /** A product of such vectors has no digit left for their distance, or overflows. */
  @ParameterizedTest
  @CsvSource({"l2,1e5,1", "l2,2e19,1e14", "l2,0,1e-15", "cosine,300,1", "dot,-40,1"})
  void aJoinRanksAsSingleSearchesDo(String metric, double offset, double scale) {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(8)') AS SELECT id, CASE id WHEN 7 THEN array_repeat(0F, 8) WHEN 8 THEN array_append(slice(v, 1, 7), NULL) ELSE transform(v, x -> float(%s + %s * x)) END AS v FROM (%s)"
            .formatted(offset, scale, points(0, 700)));
    List<String> joined =
        ordered(
            "SELECT _query.id, id, _distance FROM knn_join('cat.t', TABLE(SELECT * FROM cat.t WHERE id < 5), 'v', 20, metric => '%s')"
                .formatted(metric));
    assertThat(joined.subList(60, 80))
        .isEqualTo(
            ordered(
                "SELECT 3, id, _distance FROM vector_search('cat.t', (SELECT v FROM cat.t WHERE id = 3), 20, metric => '%s')"
                    .formatted(metric)));
  }

  @Test
  void aTableJoinedWithItselfFindsItsDuplicatesInTheLatestVersion() {
    create(60);
    Dataset<Row> join =
        spark.sql("SELECT * FROM knn_join('%s', '%s', 'v', 2)".formatted(pathOf("t"), pathOf("t")));
    sql("INSERT INTO cat.t SELECT 99, n, 'copy', v FROM cat.t WHERE id = 5");
    assertThat(join.columns()).containsExactly("_query", "id", "n", "body", "v", "_distance");
    assertThat(rows(join.where("_distance = 0 AND _query.id < id").select("_query.id", "body")))
        .containsExactly("5|copy");
    assertThat(join.union(join).count()).isEqualTo(244);
  }

  @Test
  void aStreamCanBeTheQueries() throws Exception {
    create(40);
    spark.readStream().table("cat.t").createOrReplaceTempView("arriving");
    spark
        .sql("SELECT _query.id AS query, id FROM knn_join('cat.t', 'arriving', 'v', 1)")
        .writeStream()
        .format("lance")
        .option("checkpointLocation", path("checkpoint"))
        .trigger(Trigger.AvailableNow())
        .start(path("found"))
        .awaitTermination();
    assertThat(rows(load(path("found")))).isEqualTo(rows("SELECT id, id FROM cat.t"));
  }

  @Test
  void foundRowsComeWithTheirBlobs() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(8)', 'b.lance.type' = 'blob') AS SELECT id, v, binary(body) AS b FROM (%s)"
            .formatted(points(0, 40)),
        "UPDATE cat.t SET id = -id WHERE id < 9");
    assertThat(rows("SELECT _query.id, string(b) FROM knn_join('cat.t', 'cat.t', 'v', 1)"))
        .isEqualTo(rows("SELECT id, string(b) FROM cat.t"));
  }

  @Test
  void badQueriesAreRefusedBeforeAnyJob() {
    create(10);
    sql(
        "CREATE TEMP VIEW q AS SELECT 1 AS id, array(1F) AS e, 'x' AS n",
        "CREATE TABLE cat.short USING lance TBLPROPERTIES ('e.lance.type' = 'vector(1)') AS SELECT"
            + " e FROM q");
    spark.sparkContext().setJobGroup("refused", "", false);
    try {
      for (String queries :
          List.of("'q'", "'cat.short'", "TABLE(VALUES (array(1F)), (NULL) AS t(e))")) {
        assertFails("SELECT * FROM knn_join('cat.t', %s, 'e', 1)".formatted(queries))
            .contains("has dimension 1, but the column has 8");
      }
      assertFails("SELECT * FROM knn_join('cat.t', 'q', 'id', 1)").contains("which is INT");
      assertFails("SELECT * FROM knn_join('cat.t', 'q', 'x', 1)")
          .contains("Give one of [id, e, n]");
      assertFails("SELECT * FROM knn_join('cat.t', 'q', 'e', 0)").contains("'k' cannot be '0'");
      assertFails("SELECT * FROM knn_join('cat.t', 'q', 'e', metric => 'hamming')")
          .contains("uint8");
      assertFails("SELECT * FROM knn_join('cat.t', 'q', 'e', max_distance => 'NaN')")
          .contains("a finite number");
      assertFails("SELECT * FROM knn_join('cat.t', 'q', 'e', on => 'e')")
          .contains("there is no column 'e'");
      assertFails("SELECT * FROM knn_join('cat.t', 'q', 'e', on => 'n')")
          .contains("INT in the table and STRING in the queries");
      assertFails("SELECT * FROM knn_join('cat.t', 'q', 'e', on => 'id', refine_factor => 2)")
          .contains("Leave out refine_factor");
      assertFails("SELECT * FROM knn_join('cat.t', TABLE(q) PARTITION BY (id), 'e')")
          .contains("Leave out PARTITION BY");
      assertThat(spark.sparkContext().statusTracker().getJobIdsForGroup("refused")).isEmpty();
    } finally {
      spark.sparkContext().clearJobGroup();
    }
    assertFails(
            "SELECT * FROM knn_join('cat.t', TABLE(SELECT slice(v, 1, id) AS e FROM cat.t WHERE id"
                + " = 3), 'e')")
        .contains("has dimension 3");
  }

  private List<String> crossJoin(String condition, int k) {
    return rows(
        """
        SELECT query, id FROM (
          SELECT q.id AS query, t.id, row_number() OVER (PARTITION BY q.id ORDER BY %s) AS place
          FROM q CROSS JOIN cat.t t WHERE %s AND e IS NOT NULL AND v IS NOT NULL)
        WHERE place <= %d\
        """
            .formatted(L2, condition, k));
  }
}
