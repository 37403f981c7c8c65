package dev.sparklance.benchmarks.search;

import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The ways to rank vectors in plain Spark SQL, of which the benchmark takes the fastest. The
 * vectors have length 1, so the dot product, which is the least work, gives the order of any
 * metric.
 */
enum PlainSql {
  LAMBDAS,
  /** Without whole-stage code, whose one method for the sum is too long for the JVM to compile. */
  WRITTEN_OUT;

  /** The dot product of column v and an array, whose i-th number {@code element} spells. */
  String dot(String array, IntFunction<String> element, int dimension) {
    return this == LAMBDAS
        ? "aggregate(zip_with(v, %s, (a, b) -> a * b), 0F, (a, b) -> a + b)".formatted(array)
        : sum(element, 0, dimension);
  }

  List<Row> run(SparkSession spark, String query) {
    spark.conf().set("spark.sql.codegen.wholeStage", this != WRITTEN_OUT);
    try {
      return spark.sql(query).collectAsList();
    } finally {
      spark.conf().unset("spark.sql.codegen.wholeStage");
    }
  }

  private static String sum(IntFunction<String> element, int from, int to) {
    return to - from == 1
        ? "v[%d] * %s".formatted(from, element.apply(from))
        : "(%s + %s)"
            .formatted(sum(element, from, (from + to) / 2), sum(element, (from + to) / 2, to));
  }
}
