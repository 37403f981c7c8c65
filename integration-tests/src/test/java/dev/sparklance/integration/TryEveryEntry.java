package dev.sparklance.integration;

import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;

/** Uses Parquet, and then Lance in each way that a job can begin, and prints how each went. */
public final class TryEveryEntry {
  private TryEveryEntry() {}

  /** The argument is a directory. The catalog {@code cat} is to be configured. */
  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    String parquet = arguments[0] + "/parquet";
    String lance = arguments[0] + "/lance";
    spark.range(3).write().parquet(parquet);
    System.out.println("parquet: " + spark.sql("SELECT * FROM parquet.`" + parquet + "`").count());

    attempt("write", () -> spark.range(3).write().format("lance").save(lance));
    attempt("read", () -> spark.read().format("lance").load(lance));
    attempt("stream", () -> spark.readStream().format("lance").load(lance));
    attempt("path", () -> spark.sql("SELECT * FROM lance.`" + lance + "`"));
    attempt("name", () -> spark.sql("CREATE TABLE cat.t (id INT)"));
    spark.sql("CREATE TABLE t (id INT) USING lance LOCATION '" + lance + "'");
    attempt("metastore", () -> spark.table("t"));
    spark.stop();
  }

  private static void attempt(String name, Runnable action) {
    try {
      action.run();
      System.out.println(name + ": done");
    } catch (Exception | LinkageError e) {
      System.out.println(name + ": " + ExceptionUtils.getRootCause(e).getMessage());
    }
  }
}
