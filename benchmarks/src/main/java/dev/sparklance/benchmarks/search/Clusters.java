package dev.sparklance.benchmarks.search;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Vectors of length 1 around a thousand centres. The same id always gives the same vector. */
final class Clusters {
  static final int DIMENSION = 128;

  /** One row in this many is a slightly changed copy of the row before it. */
  static final int ROWS_PER_DUPLICATE = 100;

  /** Copies lie well within this Euclidean distance, and the rest of a cluster well beyond it. */
  static final double DUPLICATE_DISTANCE = 0.2;

  private static final int CENTRES = 1000;
  private static final double SPREAD = 0.6;
  private static final double CHANGE = 0.1;

  private Clusters() {}

  /** The columns id and v. */
  static Dataset<Row> rows(SparkSession spark, long from, long to) {
    UserDefinedFunction vector =
        functions.udf(
            (UDF1<Long, float[]>) Clusters::at, DataTypes.createArrayType(DataTypes.FloatType));
    return spark
        .range(from, to, 1, 2)
        .select(
            functions.col("id").cast("int").as("id"), vector.apply(functions.col("id")).as("v"));
  }

  private static float[] at(long id) {
    boolean isCopy = id % ROWS_PER_DUPLICATE == 1;
    SplittableRandom own = new SplittableRandom(isCopy ? id - 1 : id).split();
    SplittableRandom centre = new SplittableRandom(own.nextInt(CENTRES));
    SplittableRandom change = new SplittableRandom(-id).split();
    double[] numbers = new double[DIMENSION];
    Arrays.setAll(
        numbers,
        i ->
            centre.nextGaussian()
                + SPREAD * own.nextGaussian()
                + (isCopy ? CHANGE * change.nextGaussian() : 0));
    double length = Math.sqrt(Arrays.stream(numbers).map(x -> x * x).sum());
    float[] vector = new float[DIMENSION];
    for (int i = 0; i < DIMENSION; i++) {
      vector[i] = (float) (numbers[i] / length);
    }
    return vector;
  }
}
