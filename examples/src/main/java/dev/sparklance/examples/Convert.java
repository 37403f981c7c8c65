package dev.sparklance.examples;

import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Converts Parquet, CSV or JSON into a new Lance table, and queries it.
 *
 * <pre>
 * spark-submit --jars spark-lance-bundle.jar --class dev.sparklance.examples.Convert \
 *     spark-lance-examples.jar [INPUT [OUTPUT]]
 * </pre>
 *
 * <p>INPUT defaults to TPC-H lineitem, and OUTPUT to a new temporary directory on the driver.
 */
public final class Convert {
  private static final double LINEITEM_SCALE = 0.01;

  private static final String FIRST_ROWS = "SELECT * FROM converted LIMIT 10";

  private static final String REVENUE_BY_SHIP_MODE =
      """
      SELECT l_shipmode, count(*) AS items,
             CAST(sum(l_extendedprice * (1 - l_discount)) AS DECIMAL(15, 2)) AS revenue
      FROM converted
      WHERE l_shipdate >= DATE '1995-01-01'
      GROUP BY l_shipmode
      ORDER BY revenue DESC
      """;

  private Convert() {}

  public static void main(String[] args) throws Exception {
    Program.checkUsage(args, args.length <= 2, "convert [INPUT [OUTPUT]]");
    Program.run("convert", spark -> convert(spark, args));
  }

  private static void convert(SparkSession spark, String[] args) throws IOException {
    boolean hasInput = args.length > 0;
    Dataset<Row> input =
        hasInput ? InputFiles.read(spark, args[0]) : Lineitem.generate(spark, LINEITEM_SCALE);
    String output = args.length > 1 ? args[1] : Program.temporaryPath("converted.lance");

    input.write().format("lance").save(output);

    Dataset<Row> table = spark.read().format("lance").load(output);
    System.out.println("Wrote " + table.count() + " rows to " + output);
    table.printSchema();

    String query = hasInput ? FIRST_ROWS : REVENUE_BY_SHIP_MODE;
    System.out.println(query);
    table.createOrReplaceTempView("converted");
    spark.sql(query).show();
  }
}
