package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.ReadPaths;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows whose stable ids are neither their addresses nor in order. */
class StableRowIdsTest extends LanceTest {
  @BeforeEach
  void createTable() {
    sql(
        """
        CREATE TABLE cat.t USING lance
        TBLPROPERTIES (enable_stable_row_ids = true, 'v.lance.type' = 'vector(2)')
        AS SELECT id, 0 AS n, concat('w', id) AS s, array(float(id), 1F) AS v FROM range(0, 600, 1, 2)\
        """);
  }

  @Test
  void theChangesShowRowsDeletedFromEveryFragment() {
    sql("DELETE FROM cat.t WHERE id IN (2, 310, 599)");
    assertThat(rows("SELECT _change_type, id FROM lance_changes('cat.t', 2)"))
        .containsExactly("delete|2", "delete|310", "delete|599");
  }

  /** Lance lists what is left of a run of ids by a bitmap, by its holes, or one by one. */
  @ParameterizedTest
  @ValueSource(strings = {"id % 3 = 0", "id IN (3, 5)", "id % 200 != 4"})
  void searchesFindRowsThatWereUpdatedAndThenCompactedByAnotherClient(String updated) {
    sql("UPDATE cat.t SET id = id, n = 1, s = s, v = v WHERE " + updated);
    OtherClient.compact(pathOf("t"));
    sql(
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "CREATE INDEX words ON cat.t USING fts (s)",
        "CREATE INDEX near ON cat.t USING ivf_flat (v)",
        "DELETE FROM cat.t WHERE id = 2",
        "INSERT INTO cat.t VALUES (600, 0, 'w600', array(600, 1))");

    for (String query :
        new String[] {
          "vector_search('cat.t', array(3.1, 1), 6)",
          "vector_search('cat.t', array(3.1, 1), 6, filter => 'id < 50')",
          "text_search('cat.t', 'w0 w1 w2 w3 w4 w5 w6', 10)",
          "cat.t WHERE id < 7"
        }) {
      assertThat(rows("SELECT id FROM " + query))
          .as(query)
          .containsExactly("0", "1", "3", "4", "5", "6");
    }
  }

  @Test
  void manyRowsAreFetchedByAddressAndKeepTheirIds() {
    sql(
        "CREATE TABLE cat.many USING lance TBLPROPERTIES (enable_stable_row_ids = true, update_mode"
            + " = 'rows', 'image.lance.type' = 'blob') AS SELECT id, 0 n, binary(string(id)) image"
            + " FROM range(0, 3000, 1, 2)",
        "DELETE FROM cat.many WHERE id % 3 = 0",
        "UPDATE cat.many SET n = 1 WHERE id % 20 = 1",
        "SET spark.lance.use_statistics=false");
    try (ReadPaths paths = new ReadPaths()) {
      assertThat(
              spark
                  .sql("SELECT id, _rowid, string(image), _fragid FROM cat.many WHERE n = 1")
                  .collectAsList())
          .hasSize(100)
          .allMatch(
              row ->
                  row.getLong(0) == row.getLong(1)
                      && row.getString(2).equals(row.get(0).toString())
                      && row.getInt(3) > 1);
      assertThat(paths.taken()).contains(ReadPath.FETCH);
    }
  }
}
