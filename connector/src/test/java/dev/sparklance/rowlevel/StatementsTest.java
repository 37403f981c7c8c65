package dev.sparklance.rowlevel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.table.DataFragment;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** What MERGE, UPDATE, DELETE and REPLACE WHERE do beyond the SQL cases. */
class StatementsTest extends LanceTest {
  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE cat.t (id BIGINT NOT NULL, n TINYINT NOT NULL, text STRING, v ARRAY<FLOAT>)"
            + " USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)')",
        "INSERT INTO cat.t SELECT id, id % 100, concat('word', id), array(id, 1) FROM range(0, 600,"
            + " 1, 2)");
  }

  @Test
  void theHistoryAndTheUiCountEachKindOfChange() {
    Map<String, Long> shown =
        metricsOf(
            """
            MERGE INTO cat.t t USING (SELECT id FROM range(597, 603)) s ON t.id = s.id
            WHEN MATCHED AND s.id = 597 THEN DELETE WHEN MATCHED THEN UPDATE SET n = 0 WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 1)\
            """);
    assertThat(shown)
        .containsEntry("rowsInserted", 3L)
        .containsEntry("rowsUpdated", 2L)
        .containsEntry("rowsDeleted", 1L)
        .containsEntry("commitAttempts", 1L);
    sql(
        "UPDATE lance.`" + pathOf("t") + "` SET n = 1 WHERE id < 4",
        "DELETE FROM cat.t WHERE id < 2");
    assertThat(
            ordered(
                "SELECT operation, rows_inserted, rows_updated, rows_deleted, total_rows FROM"
                    + " cat.t.history WHERE version > 2"))
        .containsExactly("merge|3|2|1|602", "update|0|4|0|602", "delete|0|0|2|600");
  }

  @Test
  void aStatementThatChangesNothingMakesNoVersion() {
    sql(
        "UPDATE cat.t SET n = 1 WHERE id < 0",
        "DELETE FROM cat.t WHERE text = 'none'",
        "MERGE INTO cat.t t USING (SELECT 1 id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id,"
            + " n) VALUES (s.id, 0)",
        "INSERT INTO cat.t REPLACE WHERE id < 0 SELECT * FROM cat.t WHERE id < 0");
    assertThat(version("t")).isEqualTo(2);
  }

  @Test
  void aFragmentLeftEmptyIsRemoved() {
    sql("DELETE FROM cat.t WHERE id < 100", "DELETE FROM cat.t WHERE id < 301");
    assertThat(snapshot(pathOf("t")).fragments())
        .extracting(DataFragment::liveRows)
        .containsExactly(299L);
  }

  @Test
  void aDataFrameMergesIntoAPath() {
    spark
        .sql("SELECT id, 7 n, 'new' text, array(0F, 0F) v FROM range(599, 601)")
        .as("s")
        .mergeInto("lance.`" + pathOf("t") + "`", functions.expr("s.id = `" + pathOf("t") + "`.id"))
        .whenMatched()
        .updateAll()
        .whenNotMatched()
        .insertAll()
        .merge();
    assertThat(rows("SELECT id, text FROM cat.t WHERE id > 597"))
        .containsExactly("598|word598", "599|new", "600|new");
  }

  @Test
  void keysOfAnyTypeMatch() {
    String keys =
        "SELECT double('NaN') d, double('%s') z, DATE'2024-02-29' dt, 1.50 m, X'00' b,"
            + " named_struct('a', array(1)) s, '%s' COLLATE UTF8_LCASE c, %d n";
    sql(
        "CREATE TABLE cat.u USING lance AS " + keys.formatted("0.0", "a", 1),
        "MERGE INTO cat.u t USING ("
            + keys.formatted("-0.0", "A", 2)
            + ") s ON t.d = s.d AND t.z = s.z AND t.dt = s.dt AND t.m = s.m AND t.b = s.b AND t.s ="
            + " s.s AND t.c = s.c WHEN MATCHED THEN UPDATE SET n = s.n WHEN NOT MATCHED THEN INSERT"
            + " *");
    assertThat(rows("SELECT c, n FROM cat.u")).containsExactly("a|2");
  }

  @Test
  void unassignedColumnsStayOutOfTheScanAndSurvive() {
    String merge =
        "MERGE INTO cat.t t USING (SELECT id FROM range(299, 301)) s ON t.id = s.id WHEN MATCHED"
            + " THEN UPDATE SET text = 'changed'";
    assertThat(rows("EXPLAIN " + merge).get(0))
        .contains("ReadSchema: struct<id:bigint,_row", "KeptColumns: [id, n, v]");
    assertThat(rows("EXPLAIN UPDATE cat.t SET n = 1 WHERE id = 3").get(0))
        .contains("ReadSchema: struct<_row");
    sql(merge);
    assertThat(rows("SELECT * FROM cat.t WHERE text = 'changed'"))
        .containsExactly("299|99|changed|[299.0,1.0]", "300|0|changed|[300.0,1.0]");
  }

  @Test
  void aSmallSourcePrunesTheTargetThroughItsIndex() {
    OtherClient.index(pathOf("t"), "id", IndexType.BTREE);
    String merge =
        "MERGE INTO cat.t t USING (SELECT * FROM VALUES (5L), (%dL) v(id)) s ON t.id = s.id %s WHEN"
            + " NOT MATCHED THEN INSERT (id, n) VALUES (s.id, -2)";
    String upsert = merge.formatted(700, "WHEN MATCHED THEN UPDATE SET n = -1");
    assertThat(rows("EXPLAIN " + upsert).get(0)).contains("LeftSemi", "dynamicpruning");
    assertThat(rows("EXPLAIN " + merge.formatted(701, "")).get(0)).contains("dynamicpruning");
    sql(
        upsert,
        merge.formatted(701, ""),
        "SET spark.lance.use_index=false",
        "SET spark.lance.use_statistics=false");
    assertThat(rows("EXPLAIN " + upsert).get(0))
        .contains("LeftSemi")
        .doesNotContain("dynamicpruning");
    assertThat(rows("SELECT id, n FROM cat.t WHERE n < 0"))
        .containsExactly("5|-1", "700|-2", "701|-2");
  }

  @Test
  void aSourceThatMayDifferTheSecondTimeIsReadOnce() {
    String merge =
        "MERGE INTO cat.t t USING (%s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = -1 WHEN"
            + " NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 0)";
    Meanwhile.register(spark, () -> {});
    assertThat(rows("EXPLAIN " + merge.formatted("SELECT meanwhile(id) id FROM range(5)")).get(0))
        .doesNotContain("LeftSemi");
    String sampled = merge.formatted("SELECT DISTINCT id FROM (SELECT id FROM range(600) LIMIT 9)");
    assertThat(rows("EXPLAIN " + sampled).get(0)).contains("LeftSemi");
    sql(sampled);
    assertThat(rows("SELECT count(*), count_if(n = -1) FROM cat.t")).containsExactly("600|9");
  }

  @Test
  void replaceWhereIsOneExactCommit() throws Exception {
    sql("INSERT INTO cat.t REPLACE WHERE id % 2 = 0 AND id < 6 VALUES (0, 1, 'zero', NULL)");
    spark
        .sql("SELECT 599L id, 1 n, 'last' text, array(0F, 0F) v")
        .writeTo("cat.t")
        .overwrite(functions.col("id").gt(5));
    assertThat(rows("SELECT id, text FROM cat.t"))
        .containsExactly("0|zero", "1|word1", "3|word3", "599|last", "5|word5");
    assertThat(ordered("SELECT rows_inserted, rows_deleted FROM cat.t.history WHERE version > 2"))
        .containsExactly("1|3", "1|594");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "INSERT INTO cat.t REPLACE WHERE id < 5 VALUES (9, 1, 'x', NULL);a row with id = 9 is"
            + " outside",
        "INSERT INTO cat.t REPLACE WHERE text = 'a' VALUES (9, 1, NULL, NULL);a row with text ="
            + " null is outside",
        "INSERT INTO cat.t REPLACE WHERE reverse(text) = 'x' VALUES (9, 1, 'x', NULL);reverse",
        "INSERT INTO cat.t REPLACE WHERE sqrt(id) < 2 VALUES (1, 1, 'x', NULL);cannot be evaluated"
            + " exactly",
        "UPDATE cat.t SET n = id;CAST_OVERFLOW",
        "UPDATE cat.t SET v = array(1F) WHERE id = 599;exactly 2 values",
        "UPDATE cat.t SET n = nullif(n, 99);NOT_NULL",
        "MERGE INTO cat.t t USING (SELECT 1 id FROM range(2)) s ON t.id = s.id WHEN MATCHED THEN"
            + " UPDATE SET n = 1;MERGE_CARDINALITY_VIOLATION",
        "INSERT INTO cat.t WITH (version = 1) REPLACE WHERE id = 1 VALUES (1, 1, 'x',"
            + " NULL);read-only"
      })
  void badInputMakesNoVersion(String statement, String message) {
    assertFails(statement).contains(message);
    assertThat(version("t")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void otherClientsIndexesStayRight(boolean stable) {
    sql(
        "CREATE TABLE cat.u USING lance TBLPROPERTIES (enable_stable_row_ids = %s) AS SELECT * FROM cat.t"
            .formatted(stable));
    String path = pathOf("u");
    OtherClient.index(path, "id", IndexType.BTREE);
    OtherClient.index(path, "text", IndexType.INVERTED);
    OtherClient.index(path, "v", IndexType.IVF_FLAT);
    sql(
        "UPDATE cat.u SET id = 1000, text = 'moved', v = array(-9F, -9F) WHERE id = 5",
        "DELETE FROM cat.u WHERE id = 6");
    for (int pass = 0; pass < 2; pass++) {
      assertThat(
              OtherClient.column(
                  path, "text", new ScanOptions.Builder().filter("id IN (5, 6, 7, 1000)")))
          .containsExactlyInAnyOrder("word7", "moved");
      assertThat(
              OtherClient.column(
                  path,
                  "id",
                  new ScanOptions.Builder()
                      .fullTextQuery(FullTextQuery.match("word5 word6 moved", "text"))))
          .containsExactly("1000");
      Query near =
          new Query.Builder()
              .setColumn("v")
              .setKey(new float[] {5.2f, 1})
              .setK(2)
              .setNprobes(2)
              .build();
      assertThat(OtherClient.column(path, "id", new ScanOptions.Builder().nearest(near)))
          .containsExactly("4", "7");
      // With stable row ids, lance-core cannot optimize a vector index after a delete by any
      // client.
      List<String> names =
          stable ? List.of("id_idx", "text_idx") : List.of("id_idx", "text_idx", "v_idx");
      OtherClient.change(
          path,
          dataset -> dataset.optimizeIndices(OptimizeOptions.builder().indexNames(names).build()));
    }
  }

  @Test
  void anUpdatedRowKeepsItsStableIdUnlessTheTableHasAnIndex() {
    sql(
        "CREATE TABLE cat.u USING lance TBLPROPERTIES (enable_stable_row_ids = true) AS SELECT id,"
            + " 0 n FROM range(0, 4, 1, 1)",
        "UPDATE cat.u SET n = 1 WHERE id = 1",
        "MERGE INTO cat.u t USING (SELECT id, 2 n FROM range(3, 5)) s ON t.id = s.id WHEN MATCHED"
            + " THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        "UPDATE cat.u SET n = n + 1 WHERE id = 1");
    assertThat(rows("SELECT id, _rowid, n FROM cat.u"))
        .containsExactly("0|0|0", "1|1|2", "2|2|0", "3|3|2", "4|4|2");
    OtherClient.index(pathOf("u"), "n", IndexType.BTREE);
    sql("UPDATE cat.u SET n = 9 WHERE id = 2");
    assertThat(rows("SELECT id, _rowid FROM cat.u WHERE n = 9")).containsExactly("2|5");
  }

  @Test
  void aPastVersionCannotBeMergedInto() {
    spark
        .read()
        .format("lance")
        .option("version", 2)
        .load(pathOf("t"))
        .createOrReplaceTempView("past");
    assertFails("INSERT INTO past VALUES (1, 1, 'x', NULL)").contains("version 2 is read-only");
    assertFails(
            "MERGE INTO past t USING (SELECT id FROM range(1)) s ON t.id = s.id WHEN MATCHED THEN"
                + " DELETE")
        .containsAnyOf("read-only", "UNSUPPORTED");
    assertThat(version("t")).isEqualTo(2);
  }
}
