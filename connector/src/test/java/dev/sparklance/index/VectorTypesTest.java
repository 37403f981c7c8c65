package dev.sparklance.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Indexes on each type of vector, as Spark and as lance-core search them. */
@Tag("slow")
class VectorTypesTest extends LanceTest {
  private static final String NUMBERS =
      "transform(sequence(1, 16), i -> hash(pmod(id, 30), i) / 2e9 + hash(id, i) / 8e9)";
  private static final String BYTES =
      "transform(sequence(1, 8), i -> pmod(hash(pmod(id, 30), i) ^ (hash(id, i) & hash(i, id) &"
          + " hash(id, i, 0)), 256))";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "vector(16, float16)|ivf_sq|cosine|rebuilt",
        "vector(16, float16)|ivf_hnsw_flat|l2|rebuilt",
        "vector(16, float64)|ivf_flat|dot|rebuilt",
        "vector(16, float64)|ivf_pq|l2|rebuilt",
        "vector(16, float32)|ivf_rq|l2|rebuilt",
        "vector(16, float16)|ivf_rq|cosine|rebuilt",
        "vector(16, float32)|ivf_hnsw_flat|cosine|extended",
        "multivector(16, float32)|ivf_sq|cosine|extended",
        "multivector(16, float16)|ivf_flat|cosine|rebuilt",
        "vector(8, uint8)|ivf_flat|hamming|rebuilt"
      })
  void anIndexIsBuiltInOneVersionAndRefreshed(
      String column, String type, String metric, String refresh) throws IOException {
    String vector =
        column.contains("uint8")
            ? BYTES
            : column.startsWith("multi")
                ? "array(%s, reverse(%s))".formatted(NUMBERS, NUMBERS)
                : NUMBERS;
    String rows = "SELECT id, if(id = 5, NULL, " + vector + ") AS v FROM range(%d, %d, 1, 1)";
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = '%s', max_rows_per_file = 300) AS %s"
            .formatted(column, rows.formatted(0, 600)));
    List<String> before = files(pathOf("t"));
    sql(
        "CREATE INDEX i ON cat.t USING %s (v) OPTIONS (metric = '%s', num_partitions = 8)"
            .formatted(type, metric));
    assertThat(version("t")).isEqualTo(2);
    assertThat(files(pathOf("t")))
        .filteredOn(file -> !before.contains(file) && !file.startsWith("_indices/"))
        .as("a manifest and a transaction")
        .hasSize(2);

    sql("INSERT INTO cat.t " + rows.formatted(600, 700));
    assertThat(rows(spark.sql("CALL cat.system.refresh_indexes('t')").select("action")))
        .containsExactly(refresh);
    assertThat(rows("SELECT type, options.metric, unindexed_rows FROM cat.t.indexes"))
        .containsExactly(type + "|" + metric + "|0");

    // Bytes have many ties, so distances are compared and not ids.
    String join =
        "SELECT _query.id, _distance, row_number() OVER (PARTITION BY _query.id, _distance ORDER BY"
            + " id) FROM knn_join('cat.t', TABLE(%s), 'v', 5%s)";
    String queries = rows.formatted(690, column.contains("uint8") ? 1100 : 710);
    assertThat(plan(join.formatted(queries, ""))).contains("through index i");
    assertRecall(join, queries, "");
    if (type.equals("ivf_rq")) {
      assertRecall(join, queries, ", filter => 'id <> 9'");
      sql("DELETE FROM cat.t WHERE id = 9");
      assertRecall(join, queries, "");
    }
  }

  private void assertRecall(String join, String queries, String arguments) {
    List<String> nearest = rows(join.formatted(queries, arguments + ", exact => true"));
    assertThat(rows(join.formatted(queries, arguments)))
        .hasSameSizeAs(nearest)
        .filteredOn(Set.copyOf(nearest)::contains)
        .hasSizeGreaterThanOrEqualTo(nearest.size() * 95 / 100);
  }

  @Test
  void bytesAreJoinedByTheBitsThatDiffer() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(8, uint8)') AS SELECT id, %s AS v FROM range(90)"
            .formatted(BYTES),
        "CREATE INDEX i ON cat.t (v)");
    assertThat(
            rows(
                "SELECT _query.id, id, int(_distance) FROM knn_join('cat.t', 'cat.t', 'v',"
                    + " max_distance => 14)"))
        .hasSizeGreaterThan(150)
        .isEqualTo(
            rows(
                "SELECT * FROM (SELECT a.id, b.id, aggregate(zip_with(a.v, b.v, (x, y) ->"
                    + " bit_count(x ^ y)), 0, (x, y) -> x + y) AS bits FROM cat.t a, cat.t b) WHERE"
                    + " bits <= 14"));
    assertFails("CREATE INDEX j ON cat.t USING ivf_sq (v)")
        .contains("uint8 vectors by hamming, with ivf_flat");
  }

  @Test
  void whatLanceCannotIndexIsRefused() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(3)') AS SELECT"
            + " array(1F, 2F, 3F) AS v");
    assertFails("CREATE INDEX i ON cat.t USING ivf_rq (v)").contains("a dimension that 8 divides");
    assertFails("CREATE INDEX i ON cat.t (v) OPTIONS (metric = 'hamming')")
        .contains("single uint8 vectors by hamming");
    assertThat(version("t")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"vector(3)", "vector(3, float32)"})
  void mllibsVectorsAreStoredAsVectorsAndSearched(String type) {
    StructType schema =
        new StructType().add("id", DataTypes.IntegerType).add("v", SQLDataTypes.VectorType());
    Dataset<Row> frame =
        spark.createDataFrame(
            List.of(
                RowFactory.create(1, Vectors.dense(1, 0.5, 0)),
                RowFactory.create(2, Vectors.sparse(3, new int[] {2}, new double[] {4})),
                RowFactory.create(3, null)),
            schema);
    frame.write().format("lance").option("v.lance.type", type).saveAsTable("cat.t");

    sql(
        "INSERT INTO cat.t SELECT 4, v FROM cat.t WHERE id = 2",
        "CALL cat.system.compact('t')",
        "CREATE INDEX i ON cat.t USING ivf_flat (v)");

    assertThat(OtherClient.schema(pathOf("t")).findField("v").getType())
        .isEqualTo(new ArrowType.FixedSizeList(3));
    assertThat(spark.table("cat.t").orderBy("id").collectAsList())
        .extracting(row -> row.get(1))
        .containsExactly(
            Vectors.dense(1, 0.5, 0), Vectors.dense(0, 0, 4), null, Vectors.dense(0, 0, 4));
    assertThat(
            spark.sql("SELECT v, _distance FROM vector_search('cat.t', array(1, 0, 0), 1)").first())
        .isEqualTo(RowFactory.create(Vectors.dense(1, 0.5, 0), 0.25f));
    frame.createOrReplaceTempView("q");
    sql(
        "CREATE TABLE cat.plain USING lance AS TABLE q",
        "CALL cat.system.set_type('plain', 'v', '%s')".formatted(type));
    assertThat(rows("SELECT id FROM vector_search('cat.plain', array(0, 0, 3), 1)"))
        .containsExactly("2");
    assertThat(
            rows(
                "SELECT id FROM vector_search('cat.t', (SELECT v FROM q WHERE id = 2), max_distance"
                    + " => 0)"))
        .containsExactly("2", "4");
    assertThat(rows("SELECT _query.id, id FROM knn_join('cat.t', 'q', 'v', max_distance => 1)"))
        .containsExactly("1|1", "2|2", "2|4");
    assertFails(
            () ->
                spark
                    .createDataFrame(List.of(RowFactory.create(5, Vectors.dense(1, 2))), schema)
                    .writeTo("cat.t")
                    .append())
        .contains("give exactly 3 values");
  }
}
