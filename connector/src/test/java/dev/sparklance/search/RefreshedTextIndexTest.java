package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A full-text index finds the rows that a refresh added, whatever follows. */
class RefreshedTextIndexTest extends LanceTest {
  @ParameterizedTest
  @CsvSource({
    "-1,false",
    "-1,true",
    "0,false",
    "0,true",
    "11,false",
    "11,true",
    "4,false",
    "4,true"
  })
  void afterDeletesAndAppends(int deleted, boolean append) {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, if(id = 1, 'red', 'blue') tag FROM range(0,"
            + " 5, 1, 4)",
        "DELETE FROM cat.t WHERE id = 4 AND " + (deleted != 4),
        "CREATE INDEX words ON cat.t USING fts (tag)",
        "INSERT INTO cat.t SELECT id, if(id = 12, 'red', 'blue') FROM range(10, 13, 1, 1)",
        "CALL cat.system.refresh_indexes('t')",
        "DELETE FROM cat.t WHERE id = " + deleted);
    if (append) {
      sql("INSERT INTO cat.t VALUES (20, 'blue')");
    }
    assertThat(rows("SELECT id FROM text_search('cat.t', 'red', 10)")).containsExactly("1", "12");
  }
}
