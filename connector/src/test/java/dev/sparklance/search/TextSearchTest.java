package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** text_search and hybrid_search. */
class TextSearchTest extends SearchFixture {

  @ParameterizedTest
  @ValueSource(strings = {"none", "with_position = true", "with_position = false"})
  void wordsAndPhrasesAreFoundInCoveredAndUncoveredRows(String index) {
    create(300);
    if (!index.equals("none")) {
      sql("CREATE INDEX i ON cat.t USING fts (body) OPTIONS (%s)".formatted(index));
    }
    append(300, 400);
    sql("DELETE FROM cat.t WHERE n = 0");
    assertThat(matching("DOG owls", "")).isEqualTo(ids("id % 5 IN (1, 3)"));
    assertThat(matching("red fox", ", phrase => true")).isEqualTo(ids("id % 15 = 0"));
    assertThat(matching("fox red", ", phrase => true")).isEmpty();
    assertThat(matching("absent", "")).isEmpty();
    for (String filter : List.of("id > 280", "id % 11 = 0")) {
      assertThat(
              rows(
                  "SELECT id FROM text_search('cat.t', 'fox', 4, filter => '%s')"
                      .formatted(filter)))
          .hasSize(4)
          .isSubsetOf(ids("id % 5 = 0 AND " + filter));
    }
    assertThat(rows("SELECT id FROM text_search('cat.t', 'fox w5 w355', 2)"))
        .containsExactly("355", "5");
    assertThat(
            spark
                .sql("SELECT _score FROM text_search('cat.t', 'red fox', 60)")
                .as(Encoders.FLOAT())
                .collectAsList())
        .hasSize(60)
        .isSortedAccordingTo(Comparator.reverseOrder());
  }

  @Test
  void quotesAndSymbolsStayText() {
    create(20);
    sql("CREATE INDEX i ON cat.t USING fts (body)");
    append(20, 30);
    for (String query :
        List.of("\"w3\" 'w25'", "w3\\\" OR 1=1 -- w25", "w3 \uD83D\uDE00\0 w25 `x`")) {
      assertThat(rows(spark.sql("SELECT id FROM text_search('cat.t', :q, 9)", Map.of("q", query))))
          .containsExactly("25", "3");
    }
    assertThat(matching("?!", "")).isEmpty();
    assertThat(matching("?!", ", phrase => true")).isEmpty();
    assertFails("SELECT * FROM text_search('cat.t', ' ', 1)").contains("column 'body' is empty");
    assertFails("SELECT * FROM text_search('cat.t', 'a', 1, column => 'n')")
        .contains("column 'n' is int32");
  }

  @Test
  void hybridSearchFusesTheTwoRankings() {
    create(200);
    sql("CREATE INDEX i ON cat.t USING fts (body)");
    List<String> near = nearest(3, ", filter => 'n > 0'");
    assertThat(
            ordered(
                "SELECT id, round(1 / _relevance_score, 1) FROM hybrid_search('cat.t', %s, 'w%s w7', 3, filter => 'n > 0')"
                    .formatted(QUERY, near.get(2))))
        .containsExactly(near.get(2) + "|31.0", near.get(0) + "|61.0", near.get(1) + "|62.0");
  }
}
