package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.compaction.CompactionOptions;
import org.lance.index.IndexType;

/** Text searches against BM25 worked out here, however a table's rows are stored and indexed. */
class TextScoresTest extends LanceTest {
  private final Random random = new Random(Long.getLong("seed", 1));
  private int nextId;

  @ParameterizedTest
  @CsvSource({"none,false", "true,false", "true,true", "false,true"})
  void scoresAreThoseOfTheWholeTable(String positions, boolean stableIds) {
    create(stableIds);
    append(5000, 4, 3);
    append(300, 60, 40);
    if (!positions.equals("none")) {
      sql(
          "CREATE INDEX i ON cat.t USING fts (body) OPTIONS (with_position = %s)"
              .formatted(positions));
      assertRanks("cat.t", "w0 w7 w1 w7", false, 5, "true", id -> true);
    }
    append(400, 12, 8);
    sql(
        "DELETE FROM cat.t WHERE id % 7 = 1 OR id BETWEEN 5100 AND 5200",
        "UPDATE cat.t SET body = 'w1 w0 w9 w9' WHERE id % 501 = 3");
    assertRanks("cat.t", "w0 w9 w30", false, 3, "true", id -> true);
    assertRanks("cat.t", "w2 absent", false, 10_000, "id >= 2000", id -> id >= 2000);
    assertRanks("cat.t", "w1 w0", true, 7, "pmod(id * id, 3) = 0", id -> id % 3 == 0);
    assertRanks("cat.t", "w0 w0 w1", true, 10_000, "true", id -> true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"upserted", "optimized"})
  void nodesIndexCountsOnlyTheCurrentTexts(String table) throws IOException {
    NodeTables.copy("updated/" + table, pathOf("t"));
    assertThat(plan("SELECT * FROM text_search('cat.t', 'w0')")).contains("through index");
    assertRanks("cat.t", "w0 w3 w11", false, 500, "true", id -> true);
    assertRanks("cat.t", "w1 w0", true, 500, "true", id -> true);
  }

  @Test
  void anIndexWhoseRowsAnotherClientMovedIsNotTrusted() {
    create(false);
    append(100, 9, 9);
    append(100, 9, 9);
    OtherClient.index(pathOf("t"), "body", IndexType.INVERTED);
    OtherClient.change(
        pathOf("t"),
        dataset -> dataset.compact(CompactionOptions.builder().withDeferIndexRemap(true).build()));
    assertRanks("cat.t", "w0 w3", false, 9, "true", id -> true);
    assertThat(rows("CALL cat.system.refresh_indexes('t')").get(0)).contains("rebuilt");
    assertThat(plan("SELECT * FROM text_search('cat.t', 'w0')")).contains("through index");
    assertRanks("cat.t", "w0 w3", false, 9, "true", id -> true);
  }

  @Test
  void aBranchAndACloneSearchThroughTheirSourcesIndex() {
    create(false);
    append(200, 9, 9);
    sql(
        "CREATE INDEX i ON cat.t USING fts (body)",
        "CALL cat.system.create_branch('t', 'b')",
        "DELETE FROM cat.t.branch_b WHERE id < 50",
        "DELETE FROM cat.t WHERE id > 150",
        "CALL cat.system.clone('t', 'c')");
    for (String table : List.of("cat.t.branch_b", "cat.c")) {
      assertThat(plan("SELECT * FROM text_search('%s', 'w0')".formatted(table)))
          .contains("through index");
      assertRanks(table, "w0 w3", false, 9, "true", id -> true);
    }
  }

  @Test
  void everyWordIsFoundWhateverItsBytes() throws Exception {
    List<String> words = new ArrayList<>();
    for (int c = '!'; c < 0x180; c = c == '~' ? 0xa1 : c + 1) {
      words.add(Character.toString(c));
      words.add(c + "中" + Character.toString(c) + c);
    }
    spark
        .createDataFrame(
            words.stream().map(word -> RowFactory.create(word)).toList(),
            StructType.fromDDL("body STRING"))
        .writeTo("cat.t")
        .create();
    sql(
        "CREATE INDEX i ON cat.t USING fts (body) OPTIONS (base_tokenizer = 'whitespace',"
            + " lower_case = false, stem = false, ascii_folding = false)");
    List<String> wanted = words.stream().filter(word -> random.nextInt(4) > 0).toList();
    assertThat(
            rows(
                spark.sql(
                    "SELECT body FROM text_search('cat.t', :q, 1000)",
                    Map.of("q", String.join(" ", wanted)))))
        .containsExactlyInAnyOrderElementsOf(wanted);
  }

  @Test
  void rowsWithoutWordsCanBeIndexed() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT int(id) id, if(id < 3, NULL, '?') body FROM"
            + " range(6)",
        "CREATE INDEX i ON cat.t USING fts (body)");
    assertThat(rows("SELECT id FROM text_search('cat.t', 'w0', phrase => true)")).isEmpty();
    sql("INSERT INTO cat.t VALUES (7, 'W0 w1')", "CALL cat.system.refresh_indexes('t')");
    assertThat(rows("SELECT id FROM text_search('cat.t', 'w0 W1', phrase => true)"))
        .containsExactly("7");
  }

  private void create(boolean stableIds) {
    sql(
        "CREATE TABLE cat.t (id INT, body STRING) USING lance TBLPROPERTIES (enable_stable_row_ids = %s)"
            .formatted(stableIds));
  }

  /** Each append has its own vocabulary and lengths, so its word counts are not the table's. */
  private void append(int count, int vocabulary, int length) {
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String body =
          IntStream.range(0, random.nextInt(2 * length))
              .mapToObj(word -> "w" + random.nextInt(1 + random.nextInt(vocabulary)))
              .collect(Collectors.joining(" "));
      rows.add(RowFactory.create(nextId++, random.nextInt(20) == 0 ? null : body));
    }
    spark
        .createDataFrame(rows, StructType.fromDDL("id INT, body STRING"))
        .coalesce(1)
        .write()
        .insertInto("cat.t");
  }

  private void assertRanks(
      String table, String query, boolean phrase, int k, String filter, IntPredicate passes) {
    Map<Integer, Double> expected = bm25(table, List.of(query.split(" ")), phrase);
    expected.keySet().removeIf(id -> !passes.test(id));
    List<Double> best =
        expected.values().stream().sorted(Comparator.reverseOrder()).limit(k).toList();
    List<Row> found =
        spark
            .sql(
                "SELECT id, _score FROM text_search('%s', '%s', %d, phrase => %s, filter => '%s')"
                    .formatted(table, query, k, phrase, filter))
            .collectAsList();
    assertThat(found).as(query).isNotEmpty().hasSameSizeAs(best).doesNotHaveDuplicates();
    for (int rank = 0; rank < best.size(); rank++) {
      assertThat((double) found.get(rank).getFloat(1))
          .as("rank %d of '%s'", rank, query)
          .isCloseTo(best.get(rank), within(1e-5))
          .isCloseTo(expected.get(found.get(rank).getInt(0)), within(1e-5));
    }
  }

  private Map<Integer, Double> bm25(String table, List<String> query, boolean phrase) {
    Map<Integer, List<String>> texts =
        spark
            .sql("SELECT id, body FROM %s WHERE body <> ''".formatted(table))
            .collectAsList()
            .stream()
            .collect(
                Collectors.toMap(
                    row -> row.getInt(0), row -> List.of(row.getString(1).split(" "))));
    double meanLength = texts.values().stream().mapToInt(List::size).average().orElseThrow();
    Map<Integer, Double> scores = new HashMap<>();
    for (String word : Set.copyOf(query)) {
      long with = texts.values().stream().filter(text -> text.contains(word)).count();
      double idf = Math.log(1 + (texts.size() - with + 0.5) / (with + 0.5));
      texts.forEach(
          (id, text) -> {
            int count = Collections.frequency(text, word);
            if (count > 0 && (!phrase || Collections.indexOfSubList(text, query) >= 0)) {
              double norm = 1.2 * (0.25 + 0.75 * text.size() / meanLength);
              scores.merge(id, idf * count * 2.2 / (count + norm), Double::sum);
            }
          });
    }
    return scores;
  }
}
