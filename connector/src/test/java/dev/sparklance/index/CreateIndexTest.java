package dev.sparklance.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.search.SearchFixture;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;

/** CREATE INDEX, DROP INDEX and refresh_indexes. */
class CreateIndexTest extends SearchFixture {

  @ParameterizedTest
  @ValueSource(strings = {"ivf_flat", "ivf_sq", "ivf_pq", "ivf_hnsw_sq"})
  void aVectorIndexIsBuiltByTasksCommittedOnceAndExtended(String type) {
    create(600);
    sql("CREATE INDEX i ON cat.t USING %s (V) OPTIONS (num_partitions = 2)".formatted(type));
    assertThat(version("t")).isEqualTo(2);
    assertThat(rows("SELECT type, segments, options.metric FROM cat.t.indexes"))
        .containsExactly(type + "|2|l2");
    append(600, 900);
    assertThat(indexes()).containsExactly("i|%s|[v]|300".formatted(type));
    assertThat(refresh()).containsExactly("i|extended|300");
    assertThat(refresh()).containsExactly("i|unchanged|0");
    assertThat(plan("SELECT id FROM vector_search('cat.t', %s, 3)".formatted(QUERY)))
        .contains("through index i");
    assertThat(nearest(10, "")).isEqualTo(trulyNearest(10, "true"));

    // Another client merges the segments as they are, which is right only if they share a model.
    OtherClient.change(
        pathOf("t"),
        dataset -> dataset.optimizeIndices(OptimizeOptions.builder().numIndicesToMerge(9).build()));
    assertThat(nearest(10, ", refine_factor => 2")).isEqualTo(trulyNearest(10, "true"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void scalarAndTextIndexesAreExtendedAndStayUsableByOtherClients(boolean stableRowIds) {
    create(450, stableRowIds);
    sql(
        "CREATE INDEX by_id ON cat.t (id)",
        "CREATE INDEX by_n ON cat.t USING bitmap (n)",
        "CREATE INDEX words ON cat.t USING FTS (body)");
    assertThat(version("t")).isEqualTo(4);
    sql("DELETE FROM cat.t WHERE id < 160");
    append(100, 300);
    assertThat(indexes())
        .containsExactly("by_id|btree|[id]|200", "by_n|bitmap|[n]|200", "words|fts|[body]|200");
    assertThat(refresh())
        .containsExactly("by_id|extended|200", "by_n|rebuilt|490", "words|rebuilt|490");
    assertThat(ids("id IN (5, 120, 155, 170, 400)"))
        .containsExactly("120", "155", "170", "170", "400");
    assertThat(matching("w5 w120 w170", "")).containsExactly("120", "170", "170");

    append(1000, 1001);
    OtherClient.change(
        pathOf("t"), dataset -> dataset.optimizeIndices(OptimizeOptions.builder().build()));
    assertThat(ids("id > 448 OR id < 101")).containsExactly("100", "1000", "449");
    assertThat(ids("n = 3")).isEqualTo(ids("id % 7 = 3"));
  }

  @Test
  void aKeyLookupStartsTasksOnlyWhereThereAreMatches() {
    sql("SET spark.lance.use_statistics=false");
    create(600);
    spark.conf().set("spark.sql.files.maxPartitionBytes", "65k");
    String lookup = "SELECT body FROM cat.t WHERE id IN (7, -8)";
    int all = tasks(lookup);
    assertThat(all).isGreaterThan(3);
    sql("CREATE INDEX i ON cat.t USING btree (id)");
    assertThat(tasks(lookup)).isEqualTo(1);
    assertThat(rows(lookup)).containsExactly("green cat w7");
    assertThat(rows("SELECT count(*) FROM cat.t WHERE id = -1")).containsExactly("0");
    append(7, 8);
    assertThat(ids("id = 7")).hasSize(2);
    spark.conf().set("spark.lance.use_index", "false");
    assertThat(tasks(lookup)).isGreaterThanOrEqualTo(all);
  }

  @Test
  void scalarIndexesAnswerForEveryPlainType() {
    List<String> values =
        List.of(
            "tinyint(id)",
            "double(id)",
            "decimal(id)",
            "id = 3",
            "string(id)",
            "binary(string(id))",
            "date_from_unix_date(int(id))",
            "timestamp_seconds(id)");
    String columns =
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i) + " AS `c " + i + "`")
            .collect(Collectors.joining(", "));
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, %s, named_struct('a b', id) AS s FROM range(0, 9, 1, 2)"
            .formatted(columns),
        "CREATE INDEX nested ON cat.t (s.`A b`)");
    for (int i = 0; i < values.size(); i++) {
      sql(
          "CREATE INDEX i%d ON cat.t USING %s (`c %d`)"
              .formatted(i, i % 3 == 0 ? "bitmap" : "btree", i));
    }
    sql("INSERT INTO cat.t SELECT * FROM cat.t");
    assertThat(refresh()).hasSize(9).noneMatch(row -> row.contains("skipped"));
    for (int i = 0; i < values.size(); i++) {
      assertThat(ids("`c %d` = (%s)".formatted(i, values.get(i).replaceAll("\\bid\\b", "3L"))))
          .containsExactly("3", "3");
    }
    assertThat(ids("s.`a b` = 3")).containsExactly("3", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"float16", "float64"})
  void vectorsOfOtherWidthsAreSearchedThroughAnotherClientsIndex(String width) {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(8, %s)') AS SELECT id, CAST(v AS ARRAY<%s>) v FROM (%s)"
            .formatted(width, width.equals("float64") ? "DOUBLE" : "FLOAT", points(0, 300)));

    assertThat(nearest(5, "")).isEqualTo(trulyNearest(5, "true"));
    OtherClient.index(pathOf("t"), "v", IndexType.IVF_FLAT);
    assertThat(nearest(5, "")).isEqualTo(trulyNearest(5, "true"));
  }

  @Test
  void fragmentsOfOnlyNullsAreIndexed() {
    create(150);
    sql(
        "INSERT INTO cat.t SELECT 1000 + id, NULL, NULL, NULL FROM range(0, 150, 1, 1)",
        "CREATE INDEX i ON cat.t (v)",
        "CREATE INDEX words ON cat.t USING fts (body)",
        "CREATE INDEX by_n ON cat.t (n)");
    assertThat(nearest(1000, "")).hasSize(150);
    assertThat(nearest(3, "")).isEqualTo(trulyNearest(3, "id < 1000"));
    assertThat(matching("w7", "")).containsExactly("7");
    assertThat(ids("n IS NULL")).hasSize(150);
  }

  @Test
  void anIndexOnAnEmptyTableIsBuiltByTheFirstRefresh() {
    create(0);
    sql("CREATE INDEX i ON cat.t USING bitmap (n)");
    append(0, 20);
    assertThat(indexes()).containsExactly("i|bitmap|[n]|20");
    assertThat(refresh()).containsExactly("i|rebuilt|20");
    sql("DROP INDEX I ON cat.t");
    assertThat(indexes()).isEmpty();
  }

  @Test
  void indexesAreCreatedAndDroppedOnPaths() {
    create(20);
    String table = "lance.`" + pathOf("t") + "`";
    sql(
        "CREATE INDEX i ON %s (id)".formatted(table),
        "CREATE INDEX IF NOT EXISTS i ON %s (n)".formatted(table));
    assertThat(indexes()).containsExactly("i|btree|[id]|0");
    sql("DROP INDEX i ON " + table, "DROP INDEX IF EXISTS i ON " + table);
    assertThat(indexes()).isEmpty();
    assertThat(version("t")).isEqualTo(3);
  }

  @Test
  void badRequestsAreRefusedAndChangeNothing() throws IOException {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(8)') AS SELECT *, v AS list FROM (%s)"
            .formatted(points(0, 20)),
        "CREATE INDEX taken ON cat.t (id)");
    List<String> before = files(pathOf("t"));
    Map.of(
            "USING hash (id)", "cannot be 'hash'. Give one of btree",
            "(id, n)", "an index has one",
            "USING btree (v)", "column 'v', which is vector(8",
            "USING fts (id)", "Give a plain string column",
            "USING ivf_flat (list)", "'list.lance.type' = 'vector(N)'",
            "USING ivf_pq (v)", "has 20 vectors, too few rows to train",
            "USING ivf_pq (v) OPTIONS (num_sub_vectors = 3)", "divides 8, not 3",
            "(v) OPTIONS (metric = 'manhattan')", "cannot be 'manhattan'",
            "(v) OPTIONS (partitions = 3)", "no option 'partitions'")
        .forEach(
            (request, message) ->
                assertFails("CREATE INDEX i ON cat.t " + request)
                    .contains("Lance table cat.", message));
    assertFails("CREATE INDEX i ON cat.t (v) OPTIONS (num_partitions = 21)")
        .contains("lower num_partitions");
    assertFails("CREATE INDEX TAKEN ON cat.t (n)").contains("INDEX_ALREADY_EXISTS");
    assertFails("DROP INDEX other ON cat.t").contains("INDEX_NOT_FOUND");
    assertFails("CALL cat.system.refresh_indexes('t', index => 'other')")
        .contains("Its indexes are [taken]");
    assertThat(files(pathOf("t"))).isEqualTo(before);

    NodeTables.copy("dictionary", pathOf("d"));
    assertFails(
            "CREATE INDEX i ON cat.d USING bitmap (%s)"
                .formatted(spark.table("cat.d").columns()[1]))
        .contains("which is dictionary");
  }

  private int tasks(String query) {
    return spark.sql(query).rdd().getNumPartitions();
  }
}
