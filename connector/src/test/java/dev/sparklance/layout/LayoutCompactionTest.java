package dev.sparklance.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.statistics.StatisticsFixture;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code compact} brings rows into the layout, and has nothing to do the second time. */
class LayoutCompactionTest extends StatisticsFixture {

  private static final String CHECKSUM = "SELECT count(*), sum(hash(*)) FROM cat.t";

  private void compact(String arguments) {
    List<String> before = rows(CHECKSUM);
    long old = version("t");
    sql("CALL cat.system.compact('t'%s)".formatted(arguments));
    long compacted = version("t");
    sql("CALL cat.system.compact('t'%s)".formatted(arguments));
    assertThat(compacted).isGreaterThan(old).isEqualTo(version("t"));
    assertThat(rows(CHECKSUM)).isEqualTo(before);
  }

  @Test
  void aCurveServesEachOfSeveralColumns() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (max_rows_per_file = 500) AS SELECT"
            + " pmod(xxhash64(id), 1000) a, IF(id % 50 = 0, NULL, hex(hash(id))) b, id FROM"
            + " range(32000)",
        "ALTER TABLE cat.t CLUSTER BY (a, b)");
    compact("");
    assertThat(snapshot(pathOf("t")).fragments()).hasSizeBetween(64, 82);
    assertThat(fragmentsRead("SELECT * FROM cat.t WHERE a = 300")).isLessThan(20);
    assertThat(fragmentsRead("SELECT * FROM cat.t WHERE b LIKE '4A%'")).isLessThan(20);
    // A few new rows do not have the whole table sorted again.
    sql("INSERT INTO cat.t VALUES (1, 'A', -1)");
    assertThat(Long.parseLong(rows("CALL cat.system.compact('t')").get(0).split("\\|", -1)[3]))
        .isBetween(1L, 5000L);
  }

  @Test
  void mixedAndSmallFragmentsBecomeOneForEachPartition() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('ts.lance.type' = 'timestamp(s, UTC)',"
            + " 'image.lance.type' = 'blob') AS SELECT id, timestamp_seconds(id * 3600) ts,"
            + " binary(string(id)) image FROM range(96)",
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "CALL cat.system.set_partitioning('t', 'days(ts), bucket(2, id)')",
        "INSERT INTO cat.t VALUES (100, timestamp_seconds(0), NULL)");
    List<String> ids = rows("SELECT id, _rowid FROM cat.t");
    compact("");
    assertThat(rows("SELECT count(*), max(fragments) FROM cat.t.partitions"))
        .containsExactly("8|1");
    assertThat(rows("SELECT id, _rowid FROM cat.t")).isEqualTo(ids);
    assertReads(1, "SELECT string(image) FROM cat.t WHERE id = 50");
  }

  @Test
  void whereLeavesTheOtherPartitionsAlone() {
    String rows = "SELECT id, date_add(DATE'2024-01-30', int(id % 4)) day FROM range(40)";
    sql(
        "CREATE TABLE cat.t USING lance PARTITIONED BY (day) AS " + rows,
        "INSERT INTO cat.t " + rows);
    compact(", where => 'month(day) = 2'");
    assertThat(ordered("SELECT fragments FROM cat.t.partitions"))
        .containsExactly("2", "2", "1", "1");
    assertFails("CALL cat.system.compact('t', where => 'nope = 1')")
        .contains("cat.default.t", "nope");
    sql("ALTER TABLE cat.t CLUSTER BY (id)");
    compact(", max_rows_per_file => 10");
    assertReads(1, "SELECT * FROM cat.t WHERE day = DATE'2024-01-30' AND id = 4");
  }

  @Test
  void aPartitionOfLongValuesSettlesToo() {
    sql(
        "CREATE TABLE cat.t USING lance PARTITIONED BY (s) AS SELECT id, repeat(string(id % 2),"
            + " 2000) s FROM range(10)");
    compact("");
    assertThat(rows("SELECT live_rows FROM cat.t.partitions")).containsExactly("5", "5");
  }
}
