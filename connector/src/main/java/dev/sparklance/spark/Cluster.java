package dev.sparklance.spark;

import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;

/** Runs work of our own as a Spark job. */
public final class Cluster {
  /** A function that can be sent to executors. */
  public interface Work<T, R> extends Serializable {
    R apply(T item) throws Exception;
  }

  private Cluster() {}

  /** Spark passes the session's SQL settings only to the tasks of a DataFrame's action. */
  public static <T> T withSessionSettings(Supplier<T> jobs) {
    return SQLExecution.withSQLConfPropagated(SparkSession.active(), jobs::get);
  }

  /** Runs one task for each item, and returns the results in order. */
  @SuppressWarnings("unchecked")
  public static <T extends Serializable, R extends Serializable> List<R> map(
      List<T> items, Work<T, R> work) {
    if (items.isEmpty()) {
      return List.of();
    }
    return withSessionSettings(
            () ->
                JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
                    .parallelize(items.stream().map(Shipped::new).toList(), items.size())
                    .map(item -> new Shipped(work.apply((T) item.open())))
                    .collect())
        .stream()
        .map(result -> (R) result.open())
        .toList();
  }

  /** The cores that Spark gave this JVM. */
  public static int coresOfThisJvm() {
    int machine = Runtime.getRuntime().availableProcessors();
    SparkEnv spark = SparkEnv.get();
    return spark == null || spark.executorId().equals("driver")
        ? machine
        : Math.min(machine, spark.conf().getInt("spark.executor.cores", machine));
  }
}
