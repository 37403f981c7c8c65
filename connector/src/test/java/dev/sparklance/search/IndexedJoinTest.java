package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.search.join.KnnJoinExec;
import dev.sparklance.testing.LanceTest;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A knn_join of many queries looks in few partitions, and still finds the nearest rows. */
@Tag("slow")
class IndexedJoinTest extends LanceTest {
  private static final int ROWS = 4000;
  private static final int QUERIES = 500;

  private record Result(Set<String> rows, long pairs) {}

  @ParameterizedTest
  @CsvSource({"UNIT,ivf_sq,cosine,false", "CLUSTERS,ivf_flat,l2,true", "UNIT,ivf_flat,dot,false"})
  void filtersKeysAndDistancesKeepTheRecall(
      Points shape, String type, String metric, boolean stableRowIds) {
    create(shape, type, metric, stableRowIds);
    sql(
        "INSERT INTO cat.t SELECT id, id % 3, point(id) FROM range(4000, 4050)",
        "DELETE FROM cat.t WHERE id % 11 = 0");
    assertThat(assertRecall("k => 10")).isLessThan(0.3 * ROWS * QUERIES).isPositive();
    if (metric.equals("cosine")) {
      assertRecall("filter => 'id % 100 = 1'");
      assertRecall("filter => 'id < 2000'");
      assertThat(assertRecall("on => 'tenant'")).isLessThan(ROWS * QUERIES / 3.0);
      // The third tenant has too few rows to be routed.
      assertThat(assertRecall("on => 'tenant', nprobes => 40, filter => 'tenant < 2 OR id < 600'"))
          .isLessThan(0.1 * ROWS * QUERIES);
      assertThat(assertRecall("max_distance => 0.3")).isLessThan(0.3 * ROWS * QUERIES);
    }
  }

  @Test
  void vectorsWithoutStructureNeedManyPartitionsUnlessNprobesSaysOtherwise() {
    create(Points.NOISE, "ivf_flat", "l2", false);
    assertThat(assertRecall("k => 10")).isGreaterThan(0.3 * ROWS * QUERIES);
    Result few = join("k => 5, nprobes => 1");
    assertThat(few.pairs()).isLessThan(ROWS * QUERIES / 20);
    assertThat(few.rows()).hasSize(5 * QUERIES);
    assertThat(join("k => 40, nprobes => 1, filter => 'id % 10 = 0'").rows()).hasSize(40 * QUERIES);
  }

  @Test
  void singleSearchesAmongManyPartitionsKeepTheRecall() {
    create(Points.UNIT, "ivf_sq", "l2", false);
    assertThat(assertRecall("refine_factor => 4")).as("pairs compared in blocks").isZero();
  }

  private void create(Points shape, String type, String metric, boolean stableRowIds) {
    spark
        .udf()
        .register(
            "point",
            (UDF1<Long, float[]>) id -> shape.at(id, ROWS, 24),
            DataTypes.createArrayType(DataTypes.FloatType));
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(24)', max_rows_per_file = 2000, enable_stable_row_ids = %s) AS SELECT id, id %% 3 AS tenant, point(id) AS v FROM range(0, %d, 1, 1)"
            .formatted(stableRowIds, ROWS),
        "CREATE INDEX i ON cat.t USING %s (v) OPTIONS (metric = '%s', num_partitions = 260)"
            .formatted(type, metric),
        "CREATE TEMP VIEW q AS SELECT id, id %% 3 AS tenant, point(id + 9000) AS v FROM range(%d)"
            .formatted(QUERIES));
  }

  /** Returns the pairs that were compared. */
  private double assertRecall(String arguments) {
    Set<String> nearest = join(arguments + ", exact => true").rows();
    Result found = join(arguments);
    assertThat(found.rows().stream().filter(nearest::contains).count() / (double) nearest.size())
        .as(arguments)
        .isGreaterThanOrEqualTo(0.95);
    return (double) found.pairs();
  }

  private Result join(String arguments) {
    Dataset<Row> join =
        spark.sql("SELECT _query.id, id FROM knn_join('cat.t', 'q', 'v', %s)".formatted(arguments));
    List<String> rows = rows(join);
    assertThat(rows).isNotEmpty().doesNotHaveDuplicates();
    SparkPlan exec = join.queryExecution().executedPlan().find(KnnJoinExec.class::isInstance).get();
    return new Result(Set.copyOf(rows), exec.metrics().apply("pairs").value());
  }
}
