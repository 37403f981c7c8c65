package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** knn_join. */
class KnnJoinTest extends SearchFixture {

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
    assertThat(rows(join))
        .hasSize(57)
        .isEqualTo(
            rows(
                """
                SELECT query, id FROM (
                  SELECT q.id AS query, t.id, row_number() OVER (PARTITION BY q.id
                    ORDER BY aggregate(zip_with(v, e, (a, b) -> (a - b) * (a - b)), 0D, (a, b) -> a + b)) AS place
                  FROM q CROSS JOIN cat.t t WHERE t.id % 2 = 0 AND e IS NOT NULL)
                WHERE place <= 3\
                """));
    assertThat(plan(join))
        .contains(
            indexed ? "through index i" : "exactly",
            "struct<id:int,_distance:float>",
            "RoundRobinPartitioning");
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
  void badQueriesAreRefused() {
    create(10);
    sql("CREATE TEMP VIEW q AS SELECT 1 AS id, array(1F) AS e");
    assertFails("SELECT * FROM knn_join('cat.t', 'q', 'e', 1)")
        .contains("has dimension 1, but the column has 8");
    assertFails("SELECT * FROM knn_join('cat.t', 'q', 'id', 1)").contains("which is INT");
    assertFails("SELECT * FROM knn_join('cat.t', 'q', 'x', 1)").contains("Give one of [id, e]");
    assertFails("SELECT * FROM knn_join('cat.t', 'q', 'e', 0)").contains("'k' cannot be '0'");
  }
}
