package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.NodeClient;
import dev.sparklance.integration.harness.SparkDriver;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark and the LanceDB Node client each find the nearest rows through the other's indexes. */
class VectorIndexesIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  /** The i-th number of a row's vector. */
  private static final Map<String, String> SHAPES =
      Map.of(
          "noise", "hash(id, i) / 2e9",
          "clusters", "hash(pmod(id, 10), i) / 2e9 + hash(id, i) / 4e10",
          "outliers", "hash(id, i) / 2e9 * IF(pmod(id, 1000) = 7, 100, 1)",
          "scales", "hash(id, i) / 2e9 * IF(id < 2000, 1, 20)");

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "ivfRq,l2,clusters",
    "ivfPq,cosine,clusters",
    "ivfPq,dot,outliers",
    "hnswPq,l2,scales",
    "hnswSq,l2,outliers",
    "hnswSq,dot,noise"
  })
  void sparkSearchesNodesIndex(String type, String metric, String shape) throws Exception {
    write(shape, false);
    node("index", type, metric);

    assertRecall("true");
    assertRecall("id > 3000");
  }

  @Test
  void rqCodesOfSeveralBitsLoseNoRows() throws Exception {
    write("noise", false);
    node("index", "ivfRq", "cosine", "4");

    assertRecall("true");
  }

  @Test
  void vectorsThatNodeUpdatedAreFoundByTheirNewValues() throws Exception {
    write("noise", true);
    spark.sql("CREATE INDEX near ON lance.`%s` (v)", path());
    node("update");

    assertRecall("true");
  }

  @Test
  void aColumnWithAHammingIndexIsSearchedByHamming() throws Exception {
    spark
        .session()
        .sql("SELECT int(id) AS id, array(smallint(id), 0S) AS v FROM range(256)")
        .write()
        .format("lance")
        .option("v.lance.type", "vector(2, uint8)")
        .save(path());
    node("index", "ivfFlat", "hamming");

    assertThat(spark.sql("SELECT id, _distance FROM vector_search('%s', array(128, 1), 9)", path()))
        .containsExactlyInAnyOrder(
            "128|1.0", "0|2.0", "129|2.0", "130|2.0", "132|2.0", "136|2.0", "144|2.0", "160|2.0",
            "192|2.0");
  }

  @ParameterizedTest
  @CsvSource({"ivf_hnsw_sq,dot,noise", "ivf_sq,l2,scales", "ivf_sq,l2,outliers"})
  void nodeSearchesSparksIndex(String type, String metric, String shape) throws Exception {
    write(shape, false);
    spark.sql(
        "CREATE INDEX near ON lance.`%s` USING %s (v) OPTIONS (metric = '%s')",
        path(), type, metric);

    assertThat(Double.parseDouble(node("recall", metric).get(0))).isGreaterThanOrEqualTo(0.95);
  }

  private void assertRecall(String filter) {
    spark.sql(
        "CREATE OR REPLACE TEMP VIEW queries AS SELECT * FROM lance.`%s` WHERE pmod(id, 133) = 11",
        path());
    String join =
        "SELECT _query.id, id FROM knn_join('%s', 'queries', 'v', 10, filter => '%s', exact => %s)";
    List<String> nearest = spark.sql(join, path(), filter, true);
    assertThat(nearest).hasSize(300);
    assertThat(spark.sql(join, path(), filter, false))
        .filteredOn(nearest::contains)
        .hasSizeGreaterThanOrEqualTo(285);
  }

  private void write(String shape, boolean stableRowIds) {
    spark
        .session()
        .range(0, 4000, 1, 2)
        .selectExpr(
            "int(id) AS id",
            "transform(sequence(1, 32), i -> float(%s)) AS v".formatted(SHAPES.get(shape)))
        .write()
        .format("lance")
        .option("v.lance.type", "vector(32)")
        .option("max_rows_per_file", 2000)
        .option("enable_stable_row_ids", stableRowIds)
        .save(path());
  }

  private List<String> node(String... action) throws Exception {
    return NodeClient.run(
        "vector-indexes.mjs",
        Stream.concat(Stream.of(directory.toString(), "items"), Stream.of(action))
            .toArray(String[]::new));
  }

  private String path() {
    return directory.resolve("items.lance").toString();
  }
}
