package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.spark.Scala;
import dev.sparklance.testing.LanceTest;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The keys of one table narrow the scans of those that it is joined to, and change no row of the
 * result.
 */
@Tag("slow")
class JoinKeysTest extends LanceTest {
  @BeforeEach
  void createTables() {
    sql(
        """
        CREATE TABLE cat.sales PARTITIONED BY (day) AS
        SELECT id, int(id % 6) AS day, if(id % 13 = 0, NULL, pmod(hash(id), 400)) AS shop, concat('n', pmod(hash(id), 400)) AS name,
          xxhash64(bigint(pmod(hash(id), 400))) AS code, 1000 * pmod(hash(id), 400) AS spread FROM range(0, 3000, 1, 1)\
        """,
        "CREATE TABLE cat.shops AS SELECT nullif(int(id), 7) AS shop, concat('n', id) AS name,"
            + " xxhash64(id) AS code, 1000 * id AS spread, id % 20 AS town FROM range(0, 390, 1,"
            + " 1)",
        "CREATE TABLE cat.towns AS SELECT id AS town, id % 4 AS region FROM range(0, 20, 1, 1)",
        "USE cat",
        "SET spark.lance.cost_model_divisor=200");
  }

  @Test
  void aFilterReachesATableTwoJoinsAwayWithoutABroadcast() {
    sql("SET spark.sql.autoBroadcastJoinThreshold=-1");
    for (String settings :
        List.of("jvm_decoder=true", "jvm_decoder=false", "driver_lookups=false")) {
      sql("SET spark.lance." + settings);
      // A bitmap, hashes, a Bloom filter, and a bitmap that is large enough to be broadcast.
      for (String key : List.of("shop", "name", "code", "spread")) {
        String query =
            "SELECT id FROM sales JOIN shops USING (%s) JOIN towns USING (town) WHERE region = 1"
                .formatted(key);
        int matches = assertNarrows(query, key);
        assertThat(rowsScanned(query)).as(query).isBetween((long) matches, matches + 100L);
      }
    }
  }

  @Test
  void keysSkipPartitionsInEveryBranchOfALargeUnion() {
    String branch = "SELECT id + %d FROM sales JOIN towns ON day = town WHERE region = 3";
    String query =
        IntStream.range(0, 6)
            .mapToObj(branch::formatted)
            .collect(Collectors.joining(" UNION ALL "));
    assertNarrows(query, "day");
    assertThat(plan(query))
        .contains("FragmentsRead: 1, FragmentsSkipped: 5")
        .doesNotContain("FragmentsRead: 6", "dynamicpruning");
  }

  @Test
  void keysGoWhereverTheyChangeNothing() {
    String few = "(SELECT * FROM shops WHERE town = 7) s";
    for (String query :
        List.of(
            "SELECT id, town FROM $ LEFT JOIN sales USING (shop)",
            "SELECT id, town FROM sales RIGHT JOIN $ USING (shop)",
            "SELECT s.name FROM $ ANTI JOIN sales ON sales.shop = s.shop AND id < 200",
            "SELECT id FROM sales SEMI JOIN $ USING (shop)",
            "SELECT id FROM sales WHERE shop IN (SELECT bigint(shop) FROM $)",
            "SELECT id FROM sales WHERE EXISTS (SELECT 1 FROM $ WHERE s.shop = sales.shop)",
            "SELECT name FROM $ WHERE NOT EXISTS (SELECT 1 FROM sales WHERE s.shop = sales.shop AND"
                + " id < 200)",
            "SELECT * FROM (SELECT shop, sum(id) FROM sales GROUP BY shop) JOIN $ USING (shop)",
            "SELECT id, r FROM (SELECT id, shop, rank() OVER (PARTITION BY shop ORDER BY id) r FROM"
                + " sales) JOIN $ USING (shop)",
            "SELECT id FROM (SELECT id, shop FROM sales UNION ALL SELECT -id, day FROM sales) JOIN"
                + " $ USING (shop)")) {
      assertNarrows(query.replace("$", few), "shop");
    }
  }

  @Test
  void keysStopWhereTheyWouldChangeTheResult() {
    String few = "(SELECT * FROM shops WHERE town = 7) s";
    for (String query :
        List.of(
            "SELECT id, town FROM sales LEFT JOIN $ USING (shop)",
            "SELECT id, town FROM sales FULL JOIN $ USING (shop)",
            "SELECT id FROM sales ANTI JOIN $ USING (shop)",
            "SELECT id FROM sales JOIN $ ON sales.shop <=> s.shop",
            "SELECT id FROM sales JOIN $ ON sales.shop = s.shop + 1",
            "SELECT id FROM sales WHERE id < 5 OR shop IN (SELECT bigint(shop) FROM $)",
            "SELECT id FROM sales WHERE shop NOT IN (SELECT bigint(shop) FROM $ WHERE shop > 0)",
            "SELECT name FROM $ WHERE shop NOT IN (SELECT shop FROM sales WHERE id < 100)",
            "SELECT id FROM (SELECT * FROM sales ORDER BY id LIMIT 500) JOIN $ USING (shop)",
            "SELECT id, r FROM (SELECT id, shop, rank() OVER (PARTITION BY day ORDER BY id) r FROM"
                + " sales) JOIN $ USING (shop)",
            "SELECT id, n FROM (SELECT id, shop, monotonically_increasing_id() n FROM sales) JOIN $"
                + " USING (shop)",
            "SELECT day FROM (SELECT day, max(shop) % 300 shop FROM sales GROUP BY day) JOIN $"
                + " USING (shop)",
            "SELECT total FROM (SELECT shop, sum(id) total FROM sales GROUP BY ROLLUP(shop)) JOIN $"
                + " USING (shop)",
            "SELECT id FROM sales JOIN (SELECT shop FROM $ UNION ALL SELECT town FROM towns) USING"
                + " (shop)")) {
      String sql = query.replace("$", few);
      assertThat(plan(sql)).as(sql).doesNotContainPattern("sales\\[[^\n]*JoinKeys");
      assertSameRows(sql);
    }
  }

  @Test
  void noKeysReadNothingAndTooManyAreNotKept() {
    assertThat(plan("SELECT id FROM sales JOIN shops USING (shop) WHERE shops.name = 'n1x'"))
        .contains("FragmentsRead: 0");
    sql("SET spark.lance.cost_model_divisor=100000");
    String query = "SELECT id FROM sales JOIN shops USING (shop) WHERE town < 5";
    assertThat(plan(query)).doesNotContain("JoinKeys");
    assertSameRows(query);
  }

  /** Returns how many rows the query has. */
  private int assertNarrows(String query, String key) {
    assertThat(plan(query)).as(query).containsPattern("sales\\[[^\n]*JoinKeys: \\[" + key);
    int count = assertSameRows(query);
    assertThat(count).as(query).isPositive();
    return count;
  }

  private int assertSameRows(String query) {
    List<String> narrowed = rows(query);
    sql("SET spark.lance.join_filters=false");
    assertThat(plan(query)).doesNotContain("JoinKeys");
    assertThat(narrowed).as(query).isEqualTo(rows(query));
    sql("RESET spark.lance.join_filters");
    return narrowed.size();
  }

  /** The rows that the largest scan hands to Spark. */
  private long rowsScanned(String query) {
    sql("SET spark.sql.adaptive.enabled=false");
    Dataset<Row> frame = spark.sql(query);
    frame.collectAsList();
    return Scala.list(frame.queryExecution().executedPlan().collectLeaves()).stream()
        .mapToLong(scan -> scan.longMetric("numOutputRows").value())
        .max()
        .orElseThrow();
  }
}
