package dev.sparklance.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.catalog.procedure.TableLookup;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.scan.TableState;
import dev.sparklance.search.SearchFixture;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.index.IndexType;

/** No write loses an index, or leaves it wrong. */
class IndexSurvivalTest extends SearchFixture {

  @Test
  void definitionsSurviveAnOverwriteWhoeverBuiltThem() {
    create(300);
    OtherClient.index(pathOf("t"), "v", IndexType.IVF_FLAT);
    sql(
        "CREATE INDEX words ON cat.t USING fts (body) OPTIONS (stem = false)",
        "CREATE INDEX by_id ON cat.t (id)",
        "INSERT OVERWRITE cat.t " + points(500, 540));
    assertThat(indexes())
        .containsExactly("by_id|btree|[id]|40", "v_idx|ivf_flat|[v]|40", "words|fts|[body]|40");
    assertAnswersAreRight();
    assertThat(refresh())
        .containsExactly("by_id|rebuilt|40", "v_idx|rebuilt|40", "words|rebuilt|40");
    assertAnswersAreRight();
    assertThat(matching("dog", "")).isEmpty();
  }

  @Test
  void aDefinitionWaitsUntilThereAreEnoughRows() {
    create(300);
    sql(
        "CREATE INDEX i ON cat.t USING ivf_pq (v) OPTIONS (metric = 'cosine', num_sub_vectors = 4)",
        "DELETE FROM cat.t");
    append(0, 10);
    assertThat(refresh()).containsExactly("i|skipped|0");
    append(10, 300);
    assertThat(refresh()).containsExactly("i|rebuilt|300");
    assertThat(rows("SELECT type, options.metric, options.num_sub_vectors FROM cat.t.indexes"))
        .containsExactly("ivf_pq|cosine|4");
    sql("DROP INDEX i ON cat.t");
    assertThat(indexes()).isEmpty();
  }

  @Test
  void aReplacedTableKeepsTheDefinitionsOfTheColumnsThatItStillHas() {
    create(30);
    sql(
        "CREATE INDEX by_id ON cat.t (id)",
        "CREATE INDEX by_n ON cat.t (n)",
        "CREATE INDEX near ON cat.t (v)");
    writer(points(0, 20)).option("data_storage_version", "2.1").mode("overwrite").save(pathOf("t"));
    assertThat(version("t")).isEqualTo(5);
    assertThat(indexes()).hasSize(3);
    sql("REPLACE TABLE cat.t USING lance AS SELECT 'x' AS other, string(id) AS id FROM range(5)");
    assertThat(refresh()).containsExactly("by_id|rebuilt|5");
    sql("REPLACE TABLE cat.t USING lance AS SELECT 1 AS n");
    assertThat(indexes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false,ivf_flat", "true,ivf_flat", "true,ivf_sq"})
  void answersStayRightThroughUpdatesDeletesAndCompaction(boolean stableRowIds, String type) {
    create(450, stableRowIds);
    sql(
        "CREATE INDEX near ON cat.t USING %s (v)".formatted(type),
        "CREATE INDEX words ON cat.t USING fts (body)",
        "CREATE INDEX by_id ON cat.t (id)");
    sql(
        "DELETE FROM cat.t WHERE id IN (SELECT id FROM vector_search('cat.t', %s, 100))"
            .formatted(QUERY));
    assertAnswersAreRight();
    OtherClient.compact(pathOf("t"));
    assertAnswersAreRight();
    sql("UPDATE cat.t SET body = 'owl', v = reverse(v), id = id + 1000 WHERE n = 2");
    assertAnswersAreRight();
    assertThat(refresh()).noneMatch(row -> row.contains("skipped"));
    assertAnswersAreRight();
  }

  @ParameterizedTest
  @CsvSource({
    "append,false,true",
    "update,false,true",
    "delete,true,true",
    "update,true,false",
    "compact,false,false",
    "overwrite,false,false",
    "index,false,false"
  })
  void aBuildThatRacesAWriteLandsRightOrConflicts(String rival, boolean stableRowIds, boolean lands)
      throws Exception {
    create(300, stableRowIds);
    TableState read = TableLookup.find("cat.t").writableState(Map.of());
    switch (rival) {
      case "append" -> append(300, 310);
      case "update" -> sql("UPDATE cat.t SET id = id + 1000 WHERE id < 160");
      case "delete" -> sql("DELETE FROM cat.t WHERE id < 160");
      case "compact" -> OtherClient.compact(pathOf("t"));
      case "overwrite" -> sql("INSERT OVERWRITE cat.t " + points(100, 200));
      default -> sql("CREATE INDEX i ON cat.t (n)");
    }
    List<String> before = files(pathOf("t"));
    NamedReference[] columns = {Expressions.column("id")};
    if (lands) {
      IndexStatements.create(read, "i", columns, Map.of());
      assertThat(ids("id > 100")).isEqualTo(ids("abs(id) > 100"));
      assertThat(indexes()).hasSize(1);
    } else {
      assertThatThrownBy(() -> IndexStatements.create(read, "i", columns, Map.of()))
          .isInstanceOf(ConflictException.class);
      assertThat(files(pathOf("t"))).isEqualTo(before);
    }
  }

  private void assertAnswersAreRight() {
    assertThat(nearest(10, "")).isEqualTo(trulyNearest(10, "true"));
    assertThat(nearest(10, ", filter => 'n = 2'")).isEqualTo(trulyNearest(10, "n = 2"));
    assertThat(matching("fox", "")).isEqualTo(ids("body LIKE '%fox%'"));
    assertThat(matching("green cat", ", phrase => true")).isEqualTo(ids("body LIKE 'green cat%'"));
    assertThat(ids("id > 100")).isEqualTo(ids("abs(id) > 100"));
  }
}
