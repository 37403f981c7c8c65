package dev.sparklance.benchmarks.search;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A set of vectors as a Lance table and as a Parquet table of the same name, and 10,000 queries
 * that are not among them. Each row has a {@code bucket} from 0 to 9,999 to filter by.
 */
record Corpus(SparkSession spark, String name, int dimension, long rows, Path root) {
  static final int QUERIES = 10_000;

  /** The shares of the rows that the filters pass, as numbers of buckets. */
  static final List<Integer> FILTERS = List.of(10_000, 5_000, 100, 1);

  static Corpus create(
      String name, int dimension, Dataset<Row> rows, Dataset<Row> queries, Path root) {
    SparkSession spark = rows.sparkSession();
    rows.selectExpr("id", "pmod(hash(id), 10000) AS bucket", "v").write().saveAsTable(name);
    queries
        .selectExpr("int(row_number() OVER (ORDER BY hash(id), id)) - 1 AS id", "v AS q")
        .write()
        .saveAsTable(name + "_queries");
    Corpus corpus = new Corpus(spark, name, dimension, spark.table(name).count(), root);
    corpus.copy(name, corpus.rows());
    return corpus;
  }

  /** Makes a Lance table of some of the rows. */
  void copy(String table, long count) {
    spark.sql(
        "CREATE OR REPLACE TABLE cat.%s USING lance TBLPROPERTIES ('v.lance.type' = 'vector(%d)') AS SELECT * FROM %s WHERE %s"
            .formatted(table, dimension, name, count >= rows ? "true" : "id < " + count));
  }

  String path(String table) {
    return root.resolve(table + ".lance").toString();
  }

  void index() {
    spark.sql("CREATE INDEX IF NOT EXISTS near ON cat.%s (v)".formatted(name));
  }

  /** The pairs of ids that a join of the first queries gives. */
  List<Row> join(String table, int queries, String arguments) {
    return sql(
        "SELECT _query.id, id FROM knn_join('cat.%s', TABLE(SELECT * FROM %s_queries WHERE id < %d), 'q', 10%s)"
            .formatted(table, name, queries, arguments));
  }

  List<float[]> vectors(String query) {
    return spark
        .sql(query)
        .javaRDD()
        .map(row -> ArrayUtils.toPrimitive(row.<Float>getList(0).toArray(Float[]::new)))
        .collect();
  }

  List<Row> sql(String query) {
    return spark.sql(query).collectAsList();
  }

  static String filter(int buckets) {
    return buckets == FILTERS.get(0) ? "" : ", filter => 'bucket < %d'".formatted(buckets);
  }

  static String describeFilter(int buckets) {
    return buckets == FILTERS.get(0)
        ? ""
        : ", filter of %s%%"
            .formatted(BigDecimal.valueOf(buckets, 2).stripTrailingZeros().toPlainString());
  }
}
