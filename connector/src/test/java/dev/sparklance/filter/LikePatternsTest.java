package dev.sparklance.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** The LIKE patterns that Spark does not offer to a scan. */
class LikePatternsTest extends LanceTest {
  @Test
  void theRowsAreSparks() {
    sql(
        """
        CREATE TEMP VIEW plain AS SELECT * FROM VALUES
          ('red fox'), ('fox red'), ('a red\\nfox'), ('RED FOX'), ('r%d fox'), ('é😀x'), (''), (NULL) v(s)
        """,
        "CREATE TABLE cat.t USING lance AS SELECT * FROM plain");

    for (String condition :
        List.of(
            "s LIKE '%red%fox%'",
            "s NOT LIKE '%red%fox%'",
            "(s LIKE 'r_d%f_x') IS NULL OR s LIKE 'f_x%'",
            "s LIKE 'r_d%f_x'",
            "s LIKE 'é_x'",
            "s LIKE '___'",
            "s LIKE 'r\\\\%d%o%'",
            "s LIKE 'r!%d%o%' ESCAPE '!'",
            "s ILIKE '%red%fox%'",
            "s COLLATE UTF8_LCASE LIKE '%red%fox%'")) {
      assertThat(rows("SELECT s FROM cat.t WHERE " + condition))
          .as(condition)
          .isNotEmpty()
          .isEqualTo(rows("SELECT s FROM plain WHERE " + condition));
    }
  }

  @Test
  void theirWordsSkipFragmentsAndUseAnIndex() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, concat(id DIV 3000, 'row', id, 'x') AS s FROM"
            + " range(0, 9000, 1, 3)",
        "SET spark.lance.cost_model_divisor = 1000");
    assertThat(planOfOneRow("2r_w7777_")).contains("FragmentsSkipped: 2");

    sql("CREATE INDEX grams ON cat.t USING ngram (s)");
    assertThat(planOfOneRow("%row%7777x%")).contains("Indexes: [grams]");
  }

  private String planOfOneRow(String pattern) {
    Dataset<Row> query = spark.sql("SELECT id FROM cat.t WHERE s LIKE '%s'".formatted(pattern));
    assertThat(rows(query)).containsExactly("7777");
    return query.queryExecution().executedPlan().toString();
  }
}
