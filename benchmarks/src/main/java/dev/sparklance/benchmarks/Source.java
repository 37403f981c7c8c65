package dev.sparklance.benchmarks;

import dev.sparklance.examples.Lineitem;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The data that tables are made from. It is held in memory, so that a write times the write. */
enum Source {
  LINEITEM,
  LINEITEM_SAMPLE,
  VECTORS,
  BLOBS;

  static final int BLOB_COUNT = 2_000;
  private static final int BLOB_BYTES = 1_000_000;

  static final double LINEITEM_SCALE = 0.5;
  static final int VECTOR_COUNT = 100_000;
  static final int DIMENSION = 768;

  String view() {
    return "source_" + name().toLowerCase(Locale.ROOT);
  }

  /** Generates the data and caches it as {@link #view}, unless that has been done. */
  void load(SparkSession spark) {
    if (!spark.catalog().tableExists(view())) {
      Dataset<Row> rows = generate(spark);
      // Blobs would not fit in the heap, and are made as quickly as they would be copied.
      if (this != BLOBS) {
        rows.cache().count();
      }
      rows.createOrReplaceTempView(view());
    }
  }

  /** Table properties that declare the types which Spark has no name for. */
  Map<String, String> lanceTypes() {
    return switch (this) {
      case LINEITEM, LINEITEM_SAMPLE -> Map.of();
      case BLOBS -> Map.of("payload.lance.type", "blob");
      case VECTORS -> Map.of("embedding.lance.type", "vector(" + DIMENSION + ")");
    };
  }

  private Dataset<Row> generate(SparkSession spark) {
    return switch (this) {
      case LINEITEM -> Lineitem.generate(spark, LINEITEM_SCALE);
      case LINEITEM_SAMPLE -> Lineitem.generate(spark, LINEITEM_SCALE / 5);
      case BLOBS -> {
        MapFunction<Long, Row> row = Source::blobRow;
        yield spark
            .range(BLOB_COUNT)
            .map(row, Encoders.row(StructType.fromDDL("id BIGINT, payload BINARY")));
      }
      case VECTORS -> {
        StructType schema = StructType.fromDDL("id BIGINT, label STRING, embedding ARRAY<FLOAT>");
        MapFunction<Long, Row> row = Source::vectorRow;
        yield spark.range(VECTOR_COUNT).map(row, Encoders.row(schema));
      }
    };
  }

  private static Row blobRow(long id) {
    SplittableRandom random = new SplittableRandom(id);
    ByteBuffer payload = ByteBuffer.allocate(BLOB_BYTES);
    while (payload.hasRemaining()) {
      payload.putLong(random.nextLong());
    }
    return RowFactory.create(id, payload.array());
  }

  private static Row vectorRow(long id) {
    SplittableRandom random = new SplittableRandom(id);
    float[] embedding = new float[DIMENSION];
    for (int i = 0; i < DIMENSION; i++) {
      embedding[i] = (float) random.nextGaussian();
    }
    return RowFactory.create(id, "label-" + id % 100, embedding);
  }
}
