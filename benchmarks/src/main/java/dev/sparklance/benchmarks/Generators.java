package dev.sparklance.benchmarks;

import io.trino.tpch.TextPool;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Seeded data, in each shape that the benchmark covers beside TPC-H's. */
final class Generators {
  static final int BLOB_COUNT = 2_000;
  static final int BLOB_BYTES = 1_000_000;
  static final int VECTOR_COUNT = 100_000;
  static final int DIMENSION = 768;
  static final int CUSTOMER_COUNT = 10_000_000;

  private static final int DOCUMENT_COUNT = 40_000;
  private static final int LONGEST_DOCUMENT = 10_000;
  private static final int FEATURE_ROWS = 4_000;
  private static final int FEATURE_COUNT = 1_000;

  private Generators() {}

  static Dataset<Row> vectors(SparkSession spark) {
    return rows(
        spark, VECTOR_COUNT, "id BIGINT, label STRING, embedding ARRAY<FLOAT>", Generators::vector);
  }

  static Dataset<Row> blobs(SparkSession spark) {
    return rows(spark, BLOB_COUNT, "id BIGINT, payload BINARY", Generators::blob);
  }

  /** Narrow rows under a key that is in no order. */
  static Dataset<Row> customers(SparkSession spark) {
    return spark
        .range(CUSTOMER_COUNT)
        .selectExpr(
            "xxhash64(id) AS key", "id", "concat('customer ', id) AS name", "id / 7 AS amount");
  }

  /** So many rows for each of two million keys, in no order. */
  static Dataset<Row> bucketed(SparkSession spark, int rowsPerKey) {
    return spark
        .range(2_000_000L * rowsPerKey)
        .selectExpr("xxhash64(id % 2000000) AS id", "pmod(hash(id), 1000) AS score");
  }

  static Dataset<Row> documents(SparkSession spark) {
    return rows(spark, DOCUMENT_COUNT, "id BIGINT, body STRING", Generators::document);
  }

  /** Each order as a struct, a list of structs and a map. */
  static Dataset<Row> orders(Dataset<Row> lineitem) {
    return lineitem
        .groupBy("l_orderkey")
        .agg(
            functions
                .expr(
                    "struct(min(l_shipdate) AS first, max(l_receiptdate) AS last, sum(l_quantity)"
                        + " AS units)")
                .as("summary"),
            functions
                .expr(
                    "collect_list(struct(l_partkey, l_quantity, l_extendedprice, l_shipdate,"
                        + " l_comment))")
                .as("items"),
            functions
                .expr("map_from_entries(collect_list(struct(l_linenumber, l_shipmode)))")
                .as("modes"));
  }

  /** Counts, measures and categories, in turn. */
  static Dataset<Row> features(SparkSession spark) {
    List<String> types = List.of("INT", "DOUBLE", "STRING");
    String columns =
        IntStream.range(0, FEATURE_COUNT)
            .mapToObj(i -> "c" + i + " " + types.get(i % types.size()))
            .collect(Collectors.joining(", "));
    return rows(spark, FEATURE_ROWS, columns, Generators::feature);
  }

  private static Dataset<Row> rows(
      SparkSession spark, int count, String columns, MapFunction<Long, Row> row) {
    return spark.range(count).map(row, Encoders.row(StructType.fromDDL(columns)));
  }

  private static Row blob(long id) {
    SplittableRandom random = new SplittableRandom(id);
    ByteBuffer payload = ByteBuffer.allocate(BLOB_BYTES);
    while (payload.hasRemaining()) {
      payload.putLong(random.nextLong());
    }
    return RowFactory.create(id, payload.array());
  }

  private static Row vector(long id) {
    SplittableRandom random = new SplittableRandom(id);
    float[] embedding = new float[DIMENSION];
    for (int i = 0; i < DIMENSION; i++) {
      embedding[i] = (float) random.nextGaussian();
    }
    return RowFactory.create(id, "label-" + id % 100, embedding);
  }

  /** A stretch of the sentences that TPC-H's grammar makes. */
  private static Row document(long id) {
    SplittableRandom random = new SplittableRandom(id);
    TextPool text = TextPool.getDefaultTextPool();
    int start = random.nextInt(text.size() - LONGEST_DOCUMENT);
    return RowFactory.create(id, text.getText(start, start + random.nextInt(LONGEST_DOCUMENT)));
  }

  private static Row feature(long id) {
    SplittableRandom random = new SplittableRandom(id);
    Object[] values = new Object[FEATURE_COUNT];
    Arrays.setAll(
        values,
        i ->
            switch (i % 3) {
              case 0 -> (Object) random.nextInt(10_000);
              case 1 -> (Object) random.nextGaussian();
              default -> "category-" + random.nextInt(50);
            });
    return RowFactory.create(values);
  }
}
