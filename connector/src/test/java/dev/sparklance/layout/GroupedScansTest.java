package dev.sparklance.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.statistics.StatisticsFixture;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Joins, aggregations and MERGEs on a partition key need no shuffle. */
class GroupedScansTest extends StatisticsFixture {

  private static final String JOIN = "SELECT id, a, b FROM cat.t FULL JOIN cat.u USING (id)";

  @BeforeEach
  void createTables() {
    sql(
        "CREATE TABLE cat.t USING lance PARTITIONED BY (g, bucket(4, id)) AS SELECT id, id % 2 g,"
            + " id * 2 a FROM range(100) UNION ALL SELECT NULL, 0, 0",
        "CREATE TABLE cat.u USING lance PARTITIONED BY (bucket(4, id)) AS SELECT id, id * 3 b FROM"
            + " range(50, 150)",
        "SET spark.sql.autoBroadcastJoinThreshold=-1");
  }

  private void assertShuffles(long shuffles, String query) {
    assertThat(countNodes(query, ShuffleExchangeExec.class)).as(query).isEqualTo(shuffles);
    List<String> rows = rows(query);
    sql("SET spark.sql.sources.v2.bucketing.enabled=false");
    assertThat(rows).as(query).isNotEmpty().isEqualTo(rows(query));
    sql("RESET spark.sql.sources.v2.bucketing.enabled");
  }

  @Test
  void joinsAndAggregations() {
    assertShuffles(0, JOIN);
    assertShuffles(
        0,
        "SELECT * FROM cat.t LEFT JOIN (SELECT id k, b FROM cat.u WHERE id IN (51, 52)) ON k = ID");
    assertShuffles(0, "SELECT g, sum(a) FROM cat.t GROUP BY g");
    assertShuffles(0, "SELECT id, sum(a + b) FROM cat.t JOIN cat.u USING (id) GROUP BY id");
    assertShuffles(0, "SELECT x.a, y.a FROM cat.t x JOIN cat.t y ON x.id = y.id AND y.g = x.g");
    assertShuffles(1, "SELECT a, sum(g) FROM cat.t GROUP BY a");
  }

  @Test
  void aBroadcastBelowAJoinByPartition() {
    sql(
        "CREATE TABLE cat.names USING lance AS SELECT id AS a, string(id) AS name FROM range(0,"
            + " 200, 4)");
    assertShuffles(
        0,
        "SELECT /*+ BROADCAST(names) */ t.id, names.*, b FROM cat.t JOIN cat.names ON t.a = names.a"
            + " JOIN cat.u ON t.id = u.id");
  }

  @Test
  void anAggregateOfAJoinToParquetsBucketsIsLeftAlone() {
    sql(
        "CREATE TABLE in_buckets USING parquet CLUSTERED BY (id) INTO 3 BUCKETS LOCATION '%s' AS SELECT id FROM range(60)"
            .formatted(path("buckets")));
    try {
      assertThat(rows("SELECT b % 2, count(*) FROM in_buckets JOIN cat.u USING (id) GROUP BY 1"))
          .containsExactly("0|5", "1|5");
    } finally {
      sql("DROP TABLE in_buckets");
    }
  }

  @Test
  void aMerge() {
    assertThat(
            countNodes(
                "MERGE INTO cat.t t USING cat.u ON t.id = u.id WHEN MATCHED THEN UPDATE SET a = b"
                    + " WHEN NOT MATCHED THEN INSERT (id, g, a) VALUES (u.id, 1, b)",
                ShuffleExchangeExec.class))
        .isZero();
    assertThat(rows("SELECT count(*), count_if(a = id * IF(id < 50, 2, 3)) FROM cat.t"))
        .containsExactly("151|150");
    assertShuffles(0, JOIN);
  }

  @Test
  void notWhileAFragmentHasNoKnownKeyOrTheBucketsDiffer() {
    OtherClient.compact(pathOf("u"));
    assertShuffles(2, JOIN);
    sql("CALL cat.system.compact('u')");
    assertShuffles(0, JOIN);
    sql(
        "CREATE OR REPLACE TABLE cat.u USING lance PARTITIONED BY (bucket(4, id)) AS SELECT int(id)"
            + " id, id * 3 b FROM range(50, 150)");
    assertShuffles(2, JOIN);
  }

  @Test
  void aPartitionIsHashedOnlyIfItMustFitInMemory() {
    for (String type : List.of("INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")) {
      String query = "SELECT id, b FROM cat.u %s JOIN cat.t USING (id)".formatted(type);
      assertThat(plan(query)).contains("ShuffledHashJoin");
      assertShuffles(0, query);
    }
    assertThat(plan("SELECT /*+ MERGE(t) */ * FROM cat.t JOIN cat.u USING (id)"))
        .contains("SortMergeJoin");
    sql(
        "CREATE TABLE cat.v USING lance PARTITIONED BY (bucket(4, id)) AS SELECT id, string(id) s"
            + " FROM range(50)");
    assertThat(plan("SELECT * FROM cat.v x JOIN cat.v y USING (id)")).contains("SortMergeJoin");
    sql("SET spark.sql.adaptive.advisoryPartitionSizeInBytes=1000");
    assertThat(plan(JOIN)).contains("SortMergeJoin");
  }
}
