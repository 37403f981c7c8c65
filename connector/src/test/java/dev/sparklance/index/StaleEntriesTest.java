package dev.sparklance.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.OptimizeOptions;
import org.lance.ipc.ScanOptions;

/** Indexes in which a client of Lance 7 has left the old values of rows with stable ids. */
class StaleEntriesTest extends LanceTest {
  private static final String ROWS =
      "SELECT id, id + %1$d k, id + %1$d b, struct(id + %1$d x) s, concat('w', id + %1$d) body FROM"
          + " range(0, %2$d, 1, 1)";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void queriesPassThemOverAndARefreshMendsThem(boolean optimized) throws Exception {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = true) AS "
            + ROWS.formatted(0, 20),
        "CREATE TABLE cat.changes USING lance AS " + ROWS.formatted(100, 5),
        "CREATE INDEX tree ON cat.t USING btree (k)",
        "CREATE INDEX bits ON cat.t USING bitmap (b)",
        "CREATE INDEX nested ON cat.t USING btree (s.x)",
        "CREATE INDEX words ON cat.t USING fts (body)");
    OtherClient.upsert(pathOf("t"), pathOf("changes"));
    if (optimized) {
      OtherClient.change(
          pathOf("t"), table -> table.optimizeIndices(OptimizeOptions.builder().build()));
    }
    for (String column : List.of("k", "b", "s.x")) {
      assertThat(rows("SELECT id FROM cat.t WHERE %s IN (1, 7, 102)".formatted(column)))
          .as(column)
          .containsExactly("2", "7");
    }
    assertThat(rows("SELECT min(k), max(k) FROM cat.t")).containsExactly("5|104");
    assertThat(rows("SELECT id FROM text_search('cat.t', 'w1 w7 w102')")).containsExactly("2", "7");

    sql("CALL cat.system.refresh_indexes('t')");
    for (String column : List.of("k", "b", "s.x")) {
      assertThat(
              OtherClient.column(
                  pathOf("t"), "id", new ScanOptions.Builder().filter(column + " IN (1, 7, 102)")))
          .containsExactlyInAnyOrder("2", "7");
    }
    assertThat(rows("CALL cat.system.refresh_indexes('t')"))
        .allMatch(row -> row.contains("unchanged"));
  }
}
