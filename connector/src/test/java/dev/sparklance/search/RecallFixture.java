package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** A table cat.t of points in two fragments, and queries whose nearest rows are known. */
abstract class RecallFixture extends LanceTest {
  static final int ROWS = 4000;
  static final int DIMENSION = 24;
  private static final int QUERIES = 20;
  private static final int K = 10;

  private List<float[]> points = List.of();
  private List<float[]> queries = List.of();

  void create(Points shape) {
    create(shape, ROWS);
  }

  /** Creates the table with its first rows. */
  void create(Points shape, int rows) {
    spark
        .udf()
        .register(
            "point",
            (UDF1<Long, float[]>) id -> shape.at(id, ROWS, DIMENSION),
            DataTypes.createArrayType(DataTypes.FloatType));
    points = LongStream.range(0, ROWS).mapToObj(id -> shape.at(id, ROWS, DIMENSION)).toList();
    // Half of the queries are rows of the table.
    int step = 2 * ROWS / QUERIES;
    queries =
        IntStream.range(0, QUERIES).mapToObj(i -> shape.at(i * step + 7, ROWS, DIMENSION)).toList();
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(%d)', max_rows_per_file = %d) AS SELECT id, point(id) AS v FROM range(0, %d, 1, 1)"
            .formatted(DIMENSION, ROWS / 2, rows),
        "CREATE TEMP VIEW queries AS SELECT id, point(id * %d + 7) AS v FROM range(%d)"
            .formatted(step, QUERIES));
  }

  void assertRecall(String metric) {
    assertRecall(metric, "", id -> true);
  }

  void assertRecall(String metric, String arguments, LongPredicate passes) {
    Set<String> nearest =
        IntStream.range(0, QUERIES)
            .boxed()
            .flatMap(i -> nearest(queries.get(i), metric, passes).stream().map(id -> i + "|" + id))
            .collect(Collectors.toSet());
    List<String> found =
        rows(
            "SELECT _query.id, id FROM knn_join('cat.t', 'queries', 'v', %d%s)"
                .formatted(K, arguments));
    assertThat(found).hasSameSizeAs(nearest).doesNotHaveDuplicates();
    assertThat(found.stream().filter(nearest::contains).count() / (double) nearest.size())
        .as("recall by %s%s", metric, arguments)
        .isGreaterThanOrEqualTo(0.95);
  }

  private List<Integer> nearest(float[] query, String metric, LongPredicate passes) {
    double[] distances = points.stream().mapToDouble(v -> distance(query, v, metric)).toArray();
    return IntStream.range(0, ROWS)
        .filter(passes::test)
        .boxed()
        .sorted(Comparator.comparingDouble(id -> distances[id]))
        .limit(K)
        .toList();
  }

  /** In the order of the metric, if not on its scale. */
  private static double distance(float[] query, float[] point, String metric) {
    double product = 0;
    double squares = 0;
    for (int i = 0; i < point.length; i++) {
      product += (double) query[i] * point[i];
      squares += (double) point[i] * point[i];
    }
    return switch (metric) {
      case "l2" -> squares - 2 * product;
      case "cosine" -> -product / Math.sqrt(squares);
      default -> -product;
    };
  }
}
