package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.DeletionMask;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.ReadPaths;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that are large enough for us to leave out their deleted rows ourselves. */
@Tag("slow")
class DeletionMaskTest extends LanceTest {
  @BeforeEach
  void readThroughLanceCore() {
    sql("SET spark.lance.jvm_decoder=false");
  }

  private static final String ROWS =
      """
      SELECT id, id % 100 k, if(id % 5 = 0, NULL, string(id)) s, CAST(id / 4 AS DECIMAL(12,2)) m,
        id % 2 = 0 ok, float(id) f, double(id) d, tinyint(id % 9) b, smallint(id % 99) h, binary(string(id)) x,
        if(id % 3 = 0, NULL, named_struct('a', int(id), 'in', named_struct('z', -id))) st,
        array(id, NULL) list, map(id, 'v') mp
      FROM range(0, 300000, 1, 1)
      """;

  /** Lance lists a few deletions in an Arrow file, and many in a bitmap. */
  @ParameterizedTest
  @CsvSource({"id % 7 = 3, bin", "id % 9973 = 3 OR id = 0 OR id = 299999, arrow"})
  void deletedRowsNeverShow(String deleted, String kind) {
    sql("CREATE TABLE cat.t USING lance AS " + ROWS, "DELETE FROM cat.t WHERE " + deleted);
    spark.sql(ROWS).where("NOT (" + deleted + ")").createOrReplaceTempView("truth");
    assertThat(snapshot(pathOf("t")).fragments().get(0).ownDeletionFile().orElseThrow())
        .endsWith(kind);
    assertThat(isMasked(pathOf("t"))).isTrue();

    String everything = "id, k, s, m, ok, f, d, b, h, x, st, list, map_entries(mp)";
    for (String query :
        List.of(
            "SELECT count(*), sum(hash(%s)) FROM %%s".formatted(everything),
            "SELECT count(*), sum(hash(st.in.z)), count(st) FROM %s",
            "SELECT count(*), sum(hash(s, m)) FROM %s WHERE k < 10",
            "SELECT count(*), sum(hash(s)) FROM %s WHERE id > 5",
            "SELECT count(*) FROM %s WHERE k = 3",
            "SELECT id, s FROM %s WHERE id IN (0, 3, 4, 10, 9976, 299999)",
            "SELECT id FROM %s WHERE id <= 4",
            "SELECT id FROM %s WHERE k = 3 LIMIT 3",
            "SELECT id FROM %s LIMIT 5 OFFSET 200000",
            "SELECT id FROM %s ORDER BY id DESC LIMIT 3")) {
      assertThat(rows(query.formatted("cat.t")))
          .as(query)
          .isEqualTo(rows(query.formatted("truth")));
    }
    assertThat(rows("SELECT count(*) FROM cat.t WHERE _rowaddr <> id")).containsExactly("0");
  }

  @Test
  void changesVersionsBranchesAndClonesKeepTheirOwnDeletions() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, 0 n FROM range(0, 200000, 1, 1)",
        "DELETE FROM cat.t WHERE id < 40000",
        "CALL cat.system.create_branch('t', 'b')",
        "CALL cat.system.clone('t', target => 'u')");
    String sums = "SELECT count(id), sum(n) FROM ";
    assertThat(isMasked(pathOf("u"))).isTrue();
    assertThat(rows(sums + "cat.u")).containsExactly("160000|0");

    sql(
        "UPDATE cat.t SET n = 1 WHERE id IN (5, 50000)",
        "DELETE FROM cat.t.branch_b WHERE id IN (5, 60000, 60001)",
        "DELETE FROM cat.u WHERE id IN (5, 70000)");
    assertThat(isMasked(pathOf("u"))).isTrue();
    assertThat(rows(sums + "cat.t")).containsExactly("160000|1");
    assertThat(rows(sums + "cat.t VERSION AS OF 1")).containsExactly("200000|0");
    assertThat(rows(sums + "cat.t.branch_b")).containsExactly("159998|0");
    assertThat(rows(sums + "cat.u")).containsExactly("159999|0");
  }

  /** Lance's own masking takes 200 bytes for each of the 600,000 gaps. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyReadMasksScatteredDeletionsItself(boolean stableRowIds) {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = %s, max_rows_per_file = 2000000) AS SELECT id, id %% 10 n FROM range(0, 1200000, 1, 1)"
            .formatted(stableRowIds),
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "DELETE FROM cat.t WHERE id % 2 = 0");
    Map.of(
            "SELECT sum(id) FROM cat.t", "360000000000",
            "SELECT count(*) FROM cat.t WHERE n < 4", "240000",
            "SELECT n % 2, count(*) FROM cat.t GROUP BY 1", "1|600000",
            "SELECT min(id), max(id) FROM cat.t", "1|1199999",
            "SELECT id FROM cat.t ORDER BY id LIMIT 1", "1",
            "SELECT n FROM cat.t WHERE id IN (76, 77)", "7",
            "SELECT id FROM cat.t WHERE n < 2 AND id > 1199980 LIMIT 1", "1199981",
            "SELECT id FROM cat.t LIMIT 1 OFFSET 500000", "1000001")
        .forEach(
            (query, answer) -> {
              try (ReadPaths paths = new ReadPaths()) {
                assertThat(rows(query)).as(query).containsExactly(answer);
                assertThat(paths.taken())
                    .as(query)
                    .contains(ReadPath.DELETION_MASK)
                    .doesNotContain(ReadPath.AGGREGATE, ReadPath.TOP_N);
              }
            });
  }

  @Test
  void aDeletedValueThatSparkCannotReadIsNotLookedAt() {
    writer(
            "SELECT id, if(id = 7, '2024-01-01 00:00:00.000000001', '2024-01-01 00:00:00') t"
                + " FROM range(0, 150000, 1, 1)")
        .option("t.lance.type", "timestamp(ns)")
        .option("nanos", "string")
        .save(pathOf("t"));
    OtherClient.change(pathOf("t"), dataset -> dataset.delete("id = 7"));
    sql("SET spark.lance.nanos=error");
    assertThat(isMasked(pathOf("t"))).isTrue();
    assertThat(rows("SELECT count(t), max(year(t)) FROM cat.t")).containsExactly("149999|2024");
  }

  @Test
  void aVersionThatWasCleanedUpIsNamed() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, 150000, 1, 1)",
        "DELETE FROM cat.t WHERE id = 1");
    Dataset<Row> old = spark.sql("SELECT sum(id) FROM cat.t VERSION AS OF 2");
    old.queryExecution().executedPlan();
    OtherClient.change(pathOf("t"), dataset -> dataset.delete("id = 2"));
    OtherClient.cleanUp(pathOf("t"));
    assertFails(old::collect).contains("VersionGoneException");
  }

  private static boolean isMasked(String path) {
    Snapshot table = snapshot(path);
    return DeletionMask.of(
            ReadSpec.of(table, new StructType(), Options.of(Map.of())),
            Split.of(table.fragments()).slices())
        .isPresent();
  }
}
