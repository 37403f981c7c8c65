package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.ReadPaths;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scalar subqueries over the same rows share a scan, and each keeps its own value. */
class SubqueryScansTest extends LanceTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void thoseWithOneFilterAreOneScan(boolean adaptive) {
    sql(
        "CREATE TABLE cat.t AS SELECT id, id % 10 AS n, id * 2 AS twice, named_struct('a', id, 'b',"
            + " 1) AS s FROM range(0, 100, 1, 2)",
        "SET spark.sql.adaptive.enabled=" + adaptive);
    String query =
        """
        SELECT (SELECT sum(ID) FROM cat.t WHERE n = 1 AND id % 4 = 1), (SELECT avg(twice) + 1 FROM cat.t WHERE n = 1 AND id % 4 = 1),
          (SELECT sum(id) FROM cat.t WHERE n = 1 AND twice % 4 = 1), (SELECT sum(id) FROM cat.t WHERE n = 2 AND id % 4 = 1),
          (SELECT sum(twice) FROM cat.t WHERE n = 3), (SELECT sum(s.a) FROM cat.t WHERE n = 3), (SELECT sum(id) FROM cat.t WHERE n = 3)\
        """;
    assertThat(rows(query)).containsExactly("205|83.0|NULL|NULL|960|480|480");
    String three =
        "SELECT (SELECT sum(id) FROM cat.t WHERE n = 3), (SELECT sum(twice) FROM cat.t WHERE n = 3)"
            + " + (SELECT avg(id) FROM cat.t WHERE n = 3)";
    try (ReadPaths paths = new ReadPaths()) {
      assertThat(rows(three)).containsExactly("480|1008.0");
      assertThat(paths.counts()).containsEntry(ReadPath.DECODE, 2L);
    }
  }
}
