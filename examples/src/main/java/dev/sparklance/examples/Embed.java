package dev.sparklance.examples;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/**
 * Stores lines of text, backfills their embeddings, indexes them, and searches by meaning and by
 * words.
 *
 * <pre>
 * spark-submit --jars spark-lance-bundle.jar --class dev.sparklance.examples.Embed \
 *     spark-lance-examples.jar [QUERY [TEXT [TABLE]]]
 * </pre>
 *
 * <p>TEXT is a file or a directory, and defaults to WordNet's definitions of foods. TABLE is a new
 * table, by default in a temporary directory on the driver.
 */
public final class Embed {
  private static final String DEFAULT_QUERY = "something cold and sweet for a summer day";

  private static final List<String> SEARCHES =
      List.of(
          "SELECT round(_distance, 3) distance, text FROM vector_search(:table, embed(:query), 5)",
          "SELECT round(_score, 3) score, text FROM text_search(:table, :query, 5)",
          "SELECT text FROM hybrid_search(:table, embed(:query), :query, 5)");

  private Embed() {}

  public static void main(String[] args) throws Exception {
    Program.checkUsage(args, args.length <= 3, "embed [QUERY [TEXT [TABLE]]]");
    Program.run(
        "embed",
        spark -> {
          Dataset<String> lines =
              args.length > 1 ? spark.read().textFile(args[1]) : WordNet.foods(spark);
          String path =
              Program.qualified(
                  spark, args.length > 2 ? args[2] : Program.temporaryPath("texts.lance"));
          UDF1<String, float[]> embed = MiniLm::embed;
          spark.udf().register("embed", embed, DataTypes.createArrayType(DataTypes.FloatType));

          store(lines, path);
          backfillAndIndex(spark, path);
          search(spark, path, args.length > 0 ? args[0] : DEFAULT_QUERY);
        });
  }

  private static void store(Dataset<String> lines, String path) {
    Dataset<Row> texts = lines.toDF("text").where("trim(text) != ''");
    if (texts.isEmpty()) {
      throw new IllegalArgumentException("There is no text to embed.");
    }
    texts.write().format("lance").save(path);
  }

  private static void backfillAndIndex(SparkSession spark, String path) {
    // This writes the new column alone, and leaves the text's files as they are.
    spark.sql(
        """
        CALL lance.system.add_columns(:table,
          columns => map('embedding', 'embed(text)'), types => map('embedding', :type))
        """,
        Map.of("table", path, "type", "vector(" + MiniLm.DIMENSION + ")"));

    String table = Program.sqlName(path);
    spark.sql("CREATE INDEX meaning ON " + table + " (embedding) OPTIONS (metric = 'cosine')");
    spark.sql("CREATE INDEX words ON " + table + " USING fts (text)");
    System.out.println("Embedded " + spark.table(table).count() + " lines in " + path);
  }

  private static void search(SparkSession spark, String path, String query) {
    System.out.println("Searching for: " + query);
    for (String search : SEARCHES) {
      System.out.println(search);
      spark.sql(search, Map.of("table", path, "query", query)).show(false);
    }
  }
}
