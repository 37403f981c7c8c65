package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A text search's operator, exclusions, fuzziness, slop and columns, against a plain model. */
@Tag("slow")
class TextOptionsTest extends LanceTest {
  private static final List<String> WORDS =
      List.of("ant", "and", "bat", "boat", "cat", "chat", "кот", "кит", "x");
  private static final int ROWS = 400;

  private final List<List<String>> titles = new ArrayList<>();
  private final List<List<String>> bodies = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRowsAreThoseOfTheModel(boolean indexed) {
    create(indexed);
    assertFinds(
        "cat bat",
        "column => 'body', operator => 'AND'",
        id -> bodies.get(id).containsAll(List.of("cat", "bat")));
    assertFinds(
        "cat",
        "column => 'body', exclude => 'Ant, boats'",
        id ->
            bodies.get(id).contains("cat")
                && Collections.disjoint(bodies.get(id), List.of("ant", "boat")));
    assertFinds("cot", "column => 'body', fuzziness => 1", id -> bodies.get(id).contains("cat"));
    assertFinds(
        "кут bot",
        "column => 'body', fuzziness => 1, operator => 'and'",
        id -> hasAny(id, "кот", "кит") && hasAny(id, "bat", "boat"));
    assertFinds("chart", "column => 'body', fuzziness => 2", id -> hasAny(id, "cat", "chat"));
    assertFinds(
        "cat ant bat",
        "column => 'body', slop => 2",
        id -> hasPhrase(bodies.get(id), 2, List.of("cat", "ant", "bat"), 0, Integer.MAX_VALUE));
    assertFinds(
        "x x cat",
        "column => 'body', slop => 1",
        id -> hasPhrase(bodies.get(id), 1, List.of("x", "x", "cat"), 0, Integer.MAX_VALUE));
    assertFinds(
        "cat",
        "columns => array('title', 'BODY'), exclude => 'x', filter => 'id > 9'",
        id ->
            id > 9
                && ListUtils.union(titles.get(id), bodies.get(id)).contains("cat")
                && !ListUtils.union(titles.get(id), bodies.get(id)).contains("x"));
    assertThat(
            ordered(
                "SELECT id, _score FROM text_search('cat.t', 'cat bat', 7, columns => 'title,"
                    + " body')"))
        .isEqualTo(
            ordered(
                "SELECT id, max(_score) AS s FROM (SELECT * FROM text_search('cat.t', 'cat bat',"
                    + " 999, column => 'title') UNION ALL SELECT * FROM text_search('cat.t', 'cat"
                    + " bat', 999, column => 'body')) GROUP BY id ORDER BY s DESC, id LIMIT 7"));
    if (indexed) {
      String fuzzy =
          "SELECT id, _score FROM text_search('cat.t', 'bot cot', 999, column => 'body', fuzziness"
              + " => 2)";
      List<String> throughIndex = rows(fuzzy);
      sql("DROP INDEX words ON cat.t");
      assertThat(throughIndex).isEqualTo(rows(fuzzy));
    }
  }

  @Test
  void aHybridSearchGivesEachRowBothMeasures() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(1)') AS VALUES (1,"
            + " 'tea', array(0F)), (2, 'a fox among many other words', array(1F)), (3, 'fox',"
            + " array(9F)), (4, 'fox fox', NULL), (5, 'red fox', array(8F)), (6, 'owl', array(2F))"
            + " AS t(id, body, v)");
    String hybrid = "SELECT id, _distance, _score FROM hybrid_search('cat.t', array(0), 'fox', %s)";
    List<String> measures =
        rows(
            "SELECT id, _distance, _score FROM vector_search('cat.t', array(0)) FULL JOIN"
                + " text_search('cat.t', 'fox') USING (id)");
    assertThat(rows(hybrid.formatted(3))).hasSize(3).isSubsetOf(measures);
    assertThat(rows(hybrid.formatted(6))).isEqualTo(measures);
    assertThat(rows(hybrid.formatted("6, exclude => 'tea red'")))
        .extracting(row -> row.charAt(0))
        .containsExactly('2', '3', '4', '6');
    assertThat(
            rows(
                spark
                    .read()
                    .option("query", "fox")
                    .option("query_vector", "[0]")
                    .table("cat.t")
                    .select("id", "_distance", "_score")))
        .isEqualTo(measures);
  }

  @Test
  void argumentsThatContradictEachOtherAreRefused() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 'a' AS body, 1 AS n");
    Map.of(
            "slop => 1, phrase => false", "leave out phrase => false",
            "phrase => true, operator => 'or'", "needs all of its words",
            "slop => 1, fuzziness => 1", "Leave out 'fuzziness'",
            "fuzziness => 3", "from 0 to 2",
            "column => 'body', columns => 'body'", "Give one of them",
            "columns => 'body, n'", "column 'n' is int32")
        .forEach(
            (arguments, message) ->
                assertFails("SELECT * FROM text_search('cat.t', 'a', %s)".formatted(arguments))
                    .contains(message));
  }

  private void create(boolean indexed) {
    Random random = new Random(19);
    List<Row> rows = new ArrayList<>();
    for (int id = 0; id < ROWS; id++) {
      titles.add(random.ints(2, 0, WORDS.size()).mapToObj(WORDS::get).toList());
      // A few texts have more than one block of positions for a word, with the phrase at the end.
      List<String> start = Collections.nCopies(id % 50 == 0 ? 300 : 0, "x");
      bodies.add(
          ListUtils.union(
              start,
              random.ints(random.nextInt(30), 0, WORDS.size()).mapToObj(WORDS::get).toList()));
      rows.add(
          RowFactory.create(
              id, String.join(" ", titles.get(id)), String.join(" ", bodies.get(id))));
    }
    spark
        .createDataFrame(rows, StructType.fromDDL("id INT, title STRING, body STRING"))
        .coalesce(1)
        .createOrReplaceTempView("texts");
    sql("CREATE TABLE cat.t USING lance AS SELECT * FROM texts WHERE id < 350");
    if (indexed) {
      sql(
          "CREATE INDEX words ON cat.t USING fts (body)",
          "CREATE INDEX titles ON cat.t USING fts (title)");
    }
    sql("INSERT INTO cat.t SELECT * FROM texts WHERE id >= 350");
  }

  private void assertFinds(String query, String arguments, IntPredicate matches) {
    assertThat(
            rows("SELECT id FROM text_search('cat.t', '%s', 999, %s)".formatted(query, arguments)))
        .as(arguments)
        .hasSizeBetween(5, ROWS - 5)
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, ROWS).filter(matches).mapToObj(String::valueOf).toList());
  }

  private boolean hasAny(int id, String... words) {
    return !Collections.disjoint(bodies.get(id), List.of(words));
  }

  /** Whether the phrase starts between two positions. */
  private static boolean hasPhrase(
      List<String> text, int slop, List<String> phrase, int from, int to) {
    return phrase.isEmpty()
        || IntStream.rangeClosed(from, Math.min(to, text.size() - 1))
            .anyMatch(
                at ->
                    text.get(at).equals(phrase.get(0))
                        && hasPhrase(
                            text, slop, phrase.subList(1, phrase.size()), at + 1, at + 1 + slop));
  }
}
