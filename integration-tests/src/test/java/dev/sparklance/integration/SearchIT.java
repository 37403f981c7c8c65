package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.NodeClient;
import dev.sparklance.integration.harness.SparkDriver;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Indexes that two executor JVMs build, searched by Spark and by the LanceDB Node client. */
class SearchIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.cluster();

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"ivf_flat", "ivf_pq", "ivf_sq", "ivf_hnsw_sq"})
  void bothClientsSearchThroughIndexesThatSparkBuiltAndRefreshed(String type) throws Exception {
    String path = directory.resolve("items.lance").toString();
    String table = "lance.`" + path + "`";
    write(path, 0, 2000);
    spark.sql("CREATE INDEX near ON %s USING %s (v) OPTIONS (num_partitions = 4)", table, type);
    spark.sql("CREATE INDEX by_id ON %s USING btree (id)", table);
    spark.sql("CREATE INDEX by_kind ON %s USING bitmap (kind)", table);
    spark.sql("CREATE INDEX words ON %s USING fts (text)", table);
    write(path, 2000, 2400);

    assertThat(
            spark.sql(
                "SELECT id FROM text_search('%s', 'item w2100', 5, phrase => true, filter =>"
                    + " 'pmod(id, 2) = 0')",
                path))
        .containsExactly("2100");
    // A graph is built at random, and can leave a row out of reach.
    assertThat(
            Integer.parseInt(
                spark
                    .sql(
                        "SELECT count(*) FROM knn_join('%s', '%<s', 'v', 1) WHERE _query.id = id",
                        path)
                    .get(0)))
        .isBetween(type.contains("hnsw") ? 2376 : 2400, 2400);
    assertThat(spark.sql("CALL lance.system.refresh_indexes('%s')", path))
        .hasSize(4)
        .noneMatch(row -> row.contains("skipped"));
    String query = spark.sql("SELECT to_json(v) FROM %s WHERE id = 2100", table).get(0);
    String nearest =
        String.join(
            ",",
            spark.sql("SELECT id FROM vector_search('%s', '%s', 3, exact => true)", path, query));

    List<String> answers = NodeClient.run("search.mjs", directory.toString(), query);

    List<String> found =
        List.of(
            "unindexed 0,0,0,0",
            "nearest " + nearest + " by index",
            "key 2100 by index",
            "kind 800 by index",
            "words 7,2100",
            "phrase 2100");
    assertThat(answers)
        .containsExactlyElementsOf(Stream.concat(found.stream(), found.stream()).toList());
  }

  @Test
  void nodeSearchesThroughIndexesOfOtherKinds() throws Exception {
    String path = directory.resolve("items.lance").toString();
    spark
        .session()
        .range(0, 5000, 1, 2)
        .selectExpr(
            "int(id) AS id",
            "array(concat('t', id)) AS tags",
            "concat('item w', id, 'x') AS text",
            "to_json(named_struct('n', hash(id), 's', concat('v', id))) AS j",
            "transform(sequence(1, 32), i -> float(hash(id, i) / 4e9)) AS half",
            "transform(sequence(1, 32), i -> float(hash(id, i) / 4e9)) AS v")
        .write()
        .format("lance")
        .option("j.lance.type", "json")
        .option("half.lance.type", "vector(32, float16)")
        .option("v.lance.type", "vector(32)")
        .save(path);
    for (String index :
        List.of(
            "label_list (tags)",
            "ngram (text)",
            "json (j) OPTIONS (path = 's')",
            "ivf_hnsw_flat (half)",
            "ivf_rq (v)")) {
      spark.sql("CREATE INDEX by_%s ON lance.`%s` USING %s", index.split(" ", 2)[0], path, index);
    }
    assertThat(NodeClient.run("other-indexes.mjs", directory.toString()))
        .containsExactly(
            "4321 by index", "4321 by index", "4321 by index", "4321 by index", "4321 by index");
  }

  private static void write(String path, int from, int until) {
    spark
        .session()
        .range(from, until, 1, 4)
        .selectExpr(
            "int(id) AS id",
            "int(pmod(id, 3)) AS kind",
            "concat('item w', id) AS text",
            "transform(sequence(1, 16), i -> float(hash(id, i) / 4e9)) AS v")
        .write()
        .format("lance")
        .mode("append")
        .option("v.lance.type", "vector(16)")
        .save(path);
  }
}
