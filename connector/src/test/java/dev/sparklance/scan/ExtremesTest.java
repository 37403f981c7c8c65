package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MIN and MAX through btree indexes. */
class ExtremesTest extends LanceTest {
  private static final String QUERY = "SELECT min(k), max(k), max(s), min(d) FROM cat.t";

  @BeforeEach
  void indexedColumnsWithNulls() {
    sql(
        "SET spark.lance.use_statistics=false",
        """
        CREATE TABLE cat.t USING lance AS SELECT id, nullif(xxhash64(id) % 100000, 7) k,
          IF(id % 3 = 0, NULL, hex(hash(id))) s, date_from_unix_date(int(id)) d FROM range(0, 30000, 1, 2)\
        """);
    Stream.of("k", "s", "d")
        .forEach(column -> sql("CREATE INDEX by_%s ON cat.t USING btree (%1$s)".formatted(column)));
  }

  @Test
  void noTaskRunsWhileTheIndexesCoverEveryRow() {
    assertThat(plan(QUERY)).contains("LocalTableScan").doesNotContain("BatchScan");
    assertAgrees(QUERY);
    assertAgrees("SELECT min(s) FROM cat.t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"abs(k) > 99000 OR id < 5", "id < 29990", "k IS NOT NULL", "true"})
  void deletedRowsAreNoAnswer(String condition) {
    sql("DELETE FROM cat.t WHERE " + condition);
    assertAgrees(QUERY);
  }

  @Test
  void unindexedRowsCount() {
    sql("INSERT INTO cat.t VALUES (-1, -100000, '0', DATE'1960-01-01'), (-2, 5, 'G', NULL)");
    assertThat(plan(QUERY)).contains("k <= ");
    assertThat(rows(QUERY).get(0)).startsWith("-100000|").endsWith("|G|1960-01-01");
    assertAgrees(QUERY);
    assertAgrees("SELECT max(k), min(k), max(k) + 1 FROM cat.t LIMIT 1");
  }

  @Test
  void otherAggregatesAreLeftToSpark() {
    assertAgrees("SELECT min(k) FROM cat.t WHERE id > 100 AND k > 0");
    assertAgrees("SELECT id % 2, min(k) FROM cat.t GROUP BY 1");
    assertAgrees("SELECT min(k), max(id), count(*) FROM cat.t");
    assertAgrees("SELECT min(k) FROM (SELECT k FROM cat.t ORDER BY id LIMIT 5)");
  }

  private void assertAgrees(String query) {
    sql("SET spark.lance.pushdown=false");
    List<String> expected = rows(query);
    sql("SET spark.lance.pushdown=true");
    assertThat(rows(query)).as(query).isEqualTo(expected);
  }
}
