package dev.sparklance.statistics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.table.DataFragment;
import dev.sparklance.testing.StatisticsDamage;
import dev.sparklance.testing.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.junit.jupiter.api.Test;

/** The bounds that writers record are those of the values that Spark reads back. */
class BoundsTest extends StatisticsFixture {

  /** A column's value, in which # is a hash of the row, and its Lance type if that is declared. */
  private record Column(String value, String lanceType, boolean exact) {

    Column(String value, String lanceType) {
      this(value, lanceType, true);
    }
  }

  private static final List<Column> COLUMNS =
      List.of(
          new Column("# > 0", ""),
          new Column("tinyint(# % 128)", ""),
          new Column("smallint(# % 32768)", ""),
          new Column("int(# % 2147483648)", ""),
          new Column("#", ""),
          new Column("smallint(pmod(#, 256))", "uint8"),
          new Column("pmod(#, 4294967296)", "uint32"),
          new Column("CAST(CAST(# AS DECIMAL(20)) + 9223372036854775808 AS DECIMAL(20))", "uint64"),
          new Column("float(# % 999 / 7)", "float16"),
          new Column("IF(id % 997 = 5, float('NaN'), float(# / 3))", ""),
          new Column("IF(id < 20000, double('NaN'), # / 3D)", ""),
          new Column("CAST(# % 1000000 * 0.01 AS DECIMAL(9, 2))", ""),
          new Column("CAST(# * 1.0000000001 AS DECIMAL(32, 10))", ""),
          new Column("CAST(# * 1.5 AS DECIMAL(30, 1))", "decimal256(30, 1)"),
          new Column("date_from_unix_date(int(# % 99999))", ""),
          new Column("date_from_unix_date(int(# % 99999))", "date64"),
          new Column("timestamp_micros(# % 4000000000000000)", ""),
          new Column("timestamp_seconds(# % 4000000000)", "timestamp(s, UTC)"),
          new Column("timestamp_micros(# % 4000000000000000)", "timestamp(ns, UTC)"),
          new Column("make_dt_interval(int(# % 999), 0, 0, 0.000001)", ""),
          new Column("make_ym_interval(0, int(# % 50))", ""),
          new Column("hex(shiftright(#, int(pmod(#, 64))))", ""),
          new Column("concat('same prefix é😀', # % 1000)", "large_string"),
          new Column("element_at(array('', 'a', concat('a', char(0))), int(pmod(#, 3)) + 1)", ""),
          new Column("concat('w', # % 40)", "dictionary(string, int8)"),
          new Column("unhex(hex(#))", ""),
          new Column("unhex(md5(string(#)))", "fixed_binary(16)"),
          new Column("repeat(hex(#), 9)", "", false),
          new Column("unhex(concat(repeat('FF', 70), hex(pmod(#, 99))))", "", false));

  @Test
  void theyAreTheLeastAndGreatestValuesOfEachFile() {
    createTable();
    assertBounds();
  }

  @Test
  void analyzeFindsTheSameAndCountsDeletedRows() {
    createTable();
    sql("DELETE FROM cat.t WHERE c0 OR c4 > 0");
    StatisticsDamage.LOST.doTo(pathOf("t"));
    sql("ANALYZE TABLE cat.t COMPUTE STATISTICS");
    assertThat(version("t")).isEqualTo(2);
    assertBounds();
  }

  @Test
  void analyzeAddsTheColumnsThatItIsGiven() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (statistics_columns = 1, max_rows_per_file ="
            + " 10) AS SELECT id, -id n, array(id) a FROM range(0, 30, 1, 1)",
        "ANALYZE TABLE cat.t COMPUTE STATISTICS");
    assertReads(3, "SELECT * FROM cat.t WHERE n = -5");
    sql("ANALYZE TABLE cat.t COMPUTE STATISTICS FOR COLUMNS N");
    assertReads(1, "SELECT * FROM cat.t WHERE n = -5");
    assertReads(1, "SELECT * FROM cat.t WHERE id = 5");
    assertFails("ANALYZE TABLE cat.t COMPUTE STATISTICS FOR COLUMNS a")
        .contains("cat.default.t", "no column 'a'");
  }

  private void createTable() {
    List<String> values = new ArrayList<>();
    List<String> properties = new ArrayList<>(List.of("max_rows_per_file = 20000"));
    for (int i = 0; i < COLUMNS.size(); i++) {
      // Some columns have no NULL, some scattered ones, and some a whole file of them.
      String absent =
          List.of("false", "pmod(hash(id, %d), 5) = 0".formatted(i), "id >= 40000").get(i % 3);
      values.add(
          "IF(%s, NULL, %s) c%d"
              .formatted(
                  absent, COLUMNS.get(i).value().replace("#", "xxhash64(id, " + i + ")"), i));
      if (!COLUMNS.get(i).lanceType().isEmpty()) {
        properties.add("'c%d.lance.type' = '%s'".formatted(i, COLUMNS.get(i).lanceType()));
      }
    }
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (%s) AS SELECT array(id) list, IF(id %% 7 = 0, NULL, named_struct('n', -id)) s, %s FROM range(0, 45000, 1, 1)"
            .formatted(String.join(", ", properties), String.join(", ", values)));
  }

  private void assertBounds() {
    Snapshot snapshot = Snapshot.find(snapshot(pathOf("t")).table(), 1).orElseThrow();
    List<String> names =
        Stream.concat(IntStream.range(0, COLUMNS.size()).mapToObj(i -> "c" + i), Stream.of("s.n"))
            .toList();
    InternalRow[] truth =
        spark
            .sql(
                names.stream()
                    .map("min(%1$s), max(%1$s), count(%1$s)"::formatted)
                    .collect(
                        Collectors.joining(
                            ", ",
                            "SELECT ",
                            ", _fragid FROM cat.t VERSION AS OF 1 GROUP BY _fragid ORDER BY"
                                + " _fragid")))
            .queryExecution()
            .executedPlan()
            .executeCollect();
    assertThat(truth).hasSizeGreaterThan(2);
    for (int i = 0; i < names.size(); i++) {
      FilterColumn column =
          FilterColumn.bounded(
                  snapshot.schema(), List.of(names.get(i).split("\\.")), Tables.DEFAULTS)
              .orElseThrow();
      for (DataFragment fragment : snapshot.fragments()) {
        InternalRow row = truth[fragment.id()];
        Bounds bounds = TableStatistics.of(snapshot).bounds(fragment, column);
        Object min = row.get(3 * i, column.type());
        Object max = row.get(3 * i + 1, column.type());
        assertThat(bounds.values()).as(names.get(i)).isEqualTo(row.getLong(3 * i + 2));
        if (i == COLUMNS.size() || COLUMNS.get(i).exact() || min == null) {
          assertThat(new Object[] {bounds.min(), bounds.max(), bounds.exact()})
              .as(names.get(i))
              .containsExactly(min, max, min != null);
        } else {
          assertThat(bounds.exact()).isFalse();
          assertThat(
                  Filter.In.of(column, List.of(min), false)
                      .and(Filter.In.of(column, List.of(max), false))
                      .mayMatch(unused -> bounds))
              .as(names.get(i))
              .isTrue();
        }
      }
    }
  }
}
