package dev.sparklance.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.schema.Fields;
import dev.sparklance.statistics.StatisticsFixture;
import dev.sparklance.testing.OtherClient;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every writer puts each partition into files of its own. */
class PartitionedWritesTest extends StatisticsFixture {

  private static final String ROWS = "SELECT id, int(id % 3) k FROM range(0, 30, 1, 2)";

  /**
   * Asserts that no fragment holds two values of {@code key}, and returns the number of fragments.
   */
  private long fragmentsOfOne(String key, String table) {
    assertThat(
            rows(
                "SELECT max(n) FROM (SELECT count(DISTINCT struct(%s)) n FROM %s GROUP BY _fragid)"
                    .formatted(key, table)))
        .containsExactly("1");
    return Long.parseLong(rows("SELECT count(DISTINCT _fragid) FROM " + table).get(0));
  }

  private String at(String name) {
    return "lance.`" + path(name) + "`";
  }

  @Test
  void partitionByInEverySaveMode() {
    for (SaveMode mode : SaveMode.values()) {
      writer(ROWS).partitionBy("K").mode(mode).save(path(mode.name()));
      assertThat(rows("SHOW PARTITIONS " + at(mode.name()))).containsExactly("k=0", "k=1", "k=2");
      assertThat(fragmentsOfOne("k", at(mode.name()))).isEqualTo(3);
    }
    writer(ROWS).partitionBy("K").mode("append").save(path("Append"));
    assertFails(() -> writer(ROWS).partitionBy("id").mode("overwrite").save(path("Append")))
        .contains("PARTITIONED BY (k)", "PARTITIONED BY (id)", "set_partitioning");
    writer("SELECT 1 id, 'a' s")
        .partitionBy("s")
        .mode("overwrite")
        .option("overwriteSchema", true)
        .save(path("Append"));
    assertThat(rows("SHOW PARTITIONS " + at("Append"))).containsExactly("s=a");
    writer(ROWS).mode("overwrite").option("overwriteSchema", true).save(path("Append"));
    assertThat(snapshot(path("Append")).properties()).isEmpty();
  }

  @Test
  void timesAreCutInUtcAndBucketsAsLanceDoes() {
    sql(
        "SET spark.sql.session.timeZone=Asia/Tokyo",
        "CREATE TABLE cat.t USING lance PARTITIONED BY (years(ts), months(ts), day(ts), hours(ts),"
            + " bucket(1000, i), bucket(1000, l), bucket(1000, s.name)) TBLPROPERTIES"
            + " ('ts.lance.type' = 'timestamp(ms, UTC)') AS SELECT TIMESTAMP'1970-01-01 08:59:59'"
            + " ts, 34 i, 34L l, named_struct('name', 'iceberg') s");
    List<String> expected =
        List.of(
            "ts_year=1969/ts_month=1969-12-01/ts_day=1969-12-31/ts_hour=1970-01-01"
                + " 08%3A00%3A00/i_bucket=995/l_bucket=379/s.name_bucket=604");
    assertThat(rows("SHOW PARTITIONS cat.t")).isEqualTo(expected);
    assertThat(rows("SHOW CREATE TABLE cat.t").get(0))
        .contains("days(ts)")
        .doesNotContain("spark.partitioning");
  }

  @Test
  void aWideShuffleMakesNoFloodAndASkewedDayIsShared() {
    sql(
        "SET spark.sql.shuffle.partitions=20",
        "SET spark.sql.adaptive.advisoryPartitionSizeInBytes=100k",
        "CREATE TABLE cat.t USING lance PARTITIONED BY (k) AS SELECT /*+ REPARTITION(20) */ id,"
            + " IF(id < 1000, id % 10, -1) k, hex(xxhash64(id)) s FROM range(40000)");
    assertThat(fragmentsOfOne("k", "cat.t")).isLessThan(30);
    assertThat(rows("SELECT max(fragments) <= 2 FROM cat.t.partitions WHERE partition.k >= 0"))
        .containsExactly("true");
    assertThat(rows("SELECT fragments > 2, live_rows FROM cat.t.partitions WHERE partition.k = -1"))
        .containsExactly("true|39000");
  }

  @Test
  void rowsThatAreGroupedAlreadyAreNotShuffled() {
    sql(
        "SET spark.sql.adaptive.advisoryPartitionSizeInBytes=80k",
        "CREATE TABLE cat.t (id BIGINT, k BIGINT) USING lance PARTITIONED BY (k)");
    assertThat(
            countNodes(
                "INSERT INTO cat.t SELECT id, id div 1000 FROM range(0, 20000, 1, 4)",
                ShuffleExchangeExec.class))
        .isZero();
    assertThat(fragmentsOfOne("k", "cat.t")).isEqualTo(20);
    assertThat(
            countNodes(
                "INSERT INTO cat.t SELECT id, id % 20 FROM range(0, 20000, 1, 4)",
                ShuffleExchangeExec.class))
        .isOne();
  }

  @Test
  void aSmallInputToOnePartitionMakesOneFileWithoutAShuffle() {
    sql("CREATE TABLE cat.t (id BIGINT, k INT) USING lance PARTITIONED BY (k)");
    assertThat(
            countNodes(
                "INSERT OVERWRITE cat.t PARTITION (k = 3) SELECT id FROM range(0, 500, 1, 9)",
                ShuffleExchangeExec.class))
        .isZero();
    assertThat(rows("SELECT partition.k, live_rows, fragments FROM cat.t.partitions"))
        .containsExactly("3|500|1");
  }

  @Test
  void oneTaskWritesManyPartitionsInAnyOrder() {
    // Two long runs of each of three partitions, and then a hundred by turns.
    sql(
        "CREATE TABLE cat.t USING lance PARTITIONED BY (k) TBLPROPERTIES (write_distribution ="
            + " 'none') AS SELECT id, string(IF(id < 54000, id div 9000 % 3, id % 100)) k,"
            + " array(id) a FROM range(0, 56000, 1, 1)");
    assertThat(fragmentsOfOne("k", "cat.t")).isBetween(100L, 103L);
    assertThat(rows("SELECT count(*), sum(a[0] - id) FROM cat.t")).containsExactly("56000|0");
    assertFails(
            "INSERT INTO cat.t SELECT id, string(id % 9), array(IF(id = 50000, raise_error('late'),"
                + " 1)) FROM range(0, 60000, 1, 1)")
        .contains("late");
    assertThat(new File(pathOf("t"), "data").list())
        .hasSize(snapshot(pathOf("t")).fragments().size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void changesKeepPartitionsApart(boolean stableRowIds) {
    sql(
        "CREATE TABLE cat.t USING lance PARTITIONED BY (k) TBLPROPERTIES (enable_stable_row_ids = %s) AS SELECT id, id %% 7 k, 0 n FROM range(70)"
            .formatted(stableRowIds));
    List<String> ids = rows("SELECT id, _rowid FROM cat.t");
    sql(
        "UPDATE cat.t SET n = 1 WHERE id < 20",
        "SET spark.lance.update_mode=columns",
        "UPDATE cat.t SET k = id % 9 WHERE id >= 40");
    assertThat(rows("SELECT id, _rowid FROM cat.t").equals(ids)).isEqualTo(stableRowIds);
    sql(
        "MERGE INTO cat.t t USING (SELECT id, id % 11 k, 2 n FROM range(60, 90)) s ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET n = s.n WHEN NOT MATCHED THEN INSERT *");
    fragmentsOfOne("k", "cat.t");
    assertThat(
            rows(
                "SELECT count(*), sum(n) FROM cat.t WHERE k = id % IF(id < 40, 7, IF(id < 70, 9,"
                    + " 11))"))
        .containsExactly("90|80");
  }

  @Test
  void aStreamCreatesAndFollowsALayout() throws Exception {
    sql("CREATE TABLE cat.source USING lance AS " + ROWS);
    Function<String, DataStreamWriter<Row>> stream =
        name ->
            spark
                .readStream()
                .table("cat.source")
                .repartition(5)
                .writeStream()
                .format("lance")
                .option("checkpointLocation", path("checkpoint-" + name))
                .trigger(Trigger.AvailableNow());
    stream.apply("a").partitionBy("k").start(path("sink")).awaitTermination();
    assertThat(fragmentsOfOne("k", at("sink"))).isEqualTo(3);
    assertFails(() -> stream.apply("b").partitionBy("id").start(path("sink")))
        .contains("PARTITIONED BY (k)");
    stream.apply("c").clusterBy("id").start(path("sorted")).awaitTermination();
    assertThat(snapshot(path("sorted")).layout()).hasToString("CLUSTER BY (id)");
  }

  @Test
  void aClusteredWriteGivesEachFileARange() {
    writer("SELECT pmod(id * 7919, 10000) k FROM range(0, 10000, 1, 3)")
        .clusterBy("k")
        .option("max_rows_per_file", 1000)
        .mode("overwrite")
        .save(path("t"));
    assertReads(1, "SELECT * FROM %s WHERE k = 4321".formatted(at("t")));
  }

  @Test
  void aLookupReadsOneBucketUntilTheColumnIsWidened() {
    sql(
        "CREATE TABLE cat.t USING lance PARTITIONED BY (bucket(8, id)) AS SELECT int(id) id FROM"
            + " range(1000)");
    assertReads(1, "SELECT * FROM cat.t WHERE id = 500");
    assertReads(2, "SELECT * FROM cat.t WHERE id IN (1, 2)");
    sql(
        "ALTER TABLE cat.t ALTER COLUMN id TYPE BIGINT",
        "ALTER TABLE cat.t RENAME COLUMN id TO n",
        "ALTER TABLE cat.t ADD COLUMN id INT");
    assertReads(8, "SELECT * FROM cat.t WHERE n = 500");
    assertThat(snapshot(pathOf("t")).layout()).hasToString("PARTITIONED BY (bucket(8, n))");
  }

  @Test
  void aLayoutThatCannotBeIsRefused() {
    sql(
        "CREATE TABLE cat.t (id INT, day DATE, tags ARRAY<INT>, name STRING COLLATE UTF8_LCASE)"
            + " USING lance PARTITIONED BY (day)",
        "ALTER TABLE cat.t CLUSTER BY (id)");
    Map.of(
            "nope",
            "no such column",
            "tags",
            "'tags' of type ARRAY<INT>",
            "name",
            "without a collation",
            "hours(day)",
            "Give a timestamp",
            "bucket(0, id)",
            "from 1 to",
            "truncate(2, id)",
            "Give a column",
            "id, ID",
            "twice",
            "id) AS SELECT (1",
            "Write it like",
            "id INT",
            "Write it like")
        .forEach(
            (text, why) ->
                assertFails("CALL cat.system.set_partitioning('t', '%s')".formatted(text))
                    .contains("cat.default.t", why));
    assertFails("ALTER TABLE cat.t CLUSTER BY (tags)")
        .contains("cannot be clustered by column 'tags'");
    assertFails("ALTER TABLE cat.t DROP COLUMN day")
        .contains("'day' cannot be dropped", "set_partitioning");
    assertFails("ALTER TABLE cat.t DROP COLUMN id").contains("'id' cannot be dropped");
    assertFails("ALTER TABLE cat.t UNSET TBLPROPERTIES ('spark.partitioning')")
        .contains("set_partitioning");
    assertThat(version("t")).isEqualTo(2);
    sql(
        "CALL cat.system.set_partitioning('t', '')",
        "ALTER TABLE cat.t CLUSTER BY NONE",
        "ALTER TABLE cat.t DROP COLUMNS (day, id)");
    assertThat(snapshot(pathOf("t")).properties()).isEmpty();
  }

  @Test
  void lancesOwnClusteringKeyIsFollowedUntilItIsOverruled() {
    OtherClient.create(
        pathOf("t"),
        Map.of(),
        Fields.with(
            Fields.of("id", new ArrowType.Int(32, true), false),
            "lance-schema:unenforced-clustering-key:position",
            "1"));
    sql("INSERT INTO cat.t VALUES (3), (1), (2)");
    assertThat(ordered("SELECT * FROM cat.t")).containsExactly("1", "2", "3");
    sql("ALTER TABLE cat.t CLUSTER BY NONE");
    assertThat(snapshot(pathOf("t")).layout()).isEqualTo(Layout.NONE);
  }
}
