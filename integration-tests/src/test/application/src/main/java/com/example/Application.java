package com.example;

import dev.sparklance.LanceDataSource;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Uses the format, the catalog of paths and a table function, none of them configured. */
public final class Application {
  private Application() {}

  public static void main(String[] arguments) {
    String path = arguments[0];
    SparkSession spark = SparkSession.builder().getOrCreate();
    spark
        .sql("SELECT id, array(float(id), 1F) AS v FROM range(100)")
        .write()
        .format(LanceDataSource.NAME)
        .option("v.lance.type", "vector(2)")
        .save(path);
    spark.sql("DELETE FROM lance.`" + path + "` WHERE id = 7");

    String search = "SELECT id FROM vector_search(:path, array(7.2, 1), 2)";
    System.out.println("nearest: " + spark.sql(search, Map.of("path", path)).collectAsList());
    // As a Maven application of spark-sql alone, this has no BLAS.
    String join = "SELECT count_if(id = _query.id) FROM knn_join(:path, :path, 'v', 1)";
    System.out.println("joined: " + spark.sql(join, Map.of("path", path)).first().get(0));
    System.out.println("versions: " + spark.table("lance.`" + path + "`.history").count());
    spark.stop();
  }
}
