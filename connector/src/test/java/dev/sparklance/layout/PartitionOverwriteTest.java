package dev.sparklance.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.statistics.StatisticsFixture;
import dev.sparklance.testing.Meanwhile;
import dev.sparklance.testing.OtherClient;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Overwrites and drops of partitions. The table has the partitions 0, 1 and 2, of three rows each.
 */
class PartitionOverwriteTest extends StatisticsFixture {

  private static final String COUNTS = "SELECT k, count(*) FROM cat.t GROUP BY k";

  @BeforeEach
  void createTable() {
    sql("CREATE TABLE cat.t USING lance PARTITIONED BY (k) AS SELECT id, id % 3 k FROM range(9)");
  }

  private DataFrameWriter<Row> oneRow(int k) {
    return writer("SELECT 100L id, %dL k".formatted(k)).mode("overwrite");
  }

  @Test
  void everyWriterCanOverwriteDynamically() throws Exception {
    oneRow(0).option("partitionOverwriteMode", "DYNAMIC").save(pathOf("t"));
    oneRow(3).partitionBy("k").option("partitionOverwriteMode", "dynamic").saveAsTable("cat.t");
    oneRow(4).option("partitionOverwriteMode", "dynamic").insertInto("cat.t");
    spark.sql("SELECT 100L id, 5L k").writeTo("cat.t").overwritePartitions();
    sql("SET spark.sql.sources.partitionOverwriteMode=dynamic");
    oneRow(1).save(pathOf("t"));
    assertThat(rows(COUNTS)).containsExactly("0|1", "1|1", "2|3", "3|1", "4|1", "5|1");
    assertFails(() -> oneRow(1).option("overwriteSchema", true).save(pathOf("t")))
        .contains("keeps the other partitions");
    assertFails(() -> oneRow(1).option("partitionOverwriteMode", "static").insertInto("cat.t"))
        .contains("cannot be static");
    oneRow(1).option("partitionOverwriteMode", "static").save(pathOf("t"));
    assertThat(rows(COUNTS)).containsExactly("1|1");
    sql("CALL cat.system.set_partitioning('t', '')");
    assertFails(() -> oneRow(2).option("partitionOverwriteMode", "dynamic").save(pathOf("t")))
        .contains("has no partitioning");
  }

  @Test
  void wholeFragmentsAreDroppedUnread() throws IOException {
    FileUtils.cleanDirectory(new File(pathOf("t"), "data"));
    sql(
        "INSERT OVERWRITE cat.t PARTITION (k = 0) VALUES (7)",
        "ALTER TABLE cat.t DROP PARTITION (k = 1)");
    oneRow(2).option("replaceWhere", "reverse(string(k)) = '2'").save(pathOf("t"));
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("100|2", "7|0");
    spark.udf().register("is_two", (UDF1<Long, Boolean>) k -> k == 2, DataTypes.BooleanType);
    assertReads(1, "SELECT * FROM cat.t WHERE is_two(k)");
    assertThat(rows("SELECT rows_deleted FROM cat.t.history WHERE version > 1"))
        .containsExactly("3", "3", "3");
  }

  @Test
  void fragmentsThatAnotherClientMixedLoseJustThoseRows() {
    sql("INSERT INTO cat.t VALUES (9, NULL)");
    OtherClient.compact(pathOf("t"));
    assertThat(rows("SELECT partition.k, live_rows, fragments FROM cat.t.partitions"))
        .containsExactly("0|3|1", "1|3|1", "2|3|1", "NULL|1|1");
    sql("ALTER TABLE cat.t DROP PARTITION (k = 1), PARTITION (k = NULL)");
    oneRow(0).option("partitionOverwriteMode", "dynamic").save(pathOf("t"));
    assertThat(rows(COUNTS)).containsExactly("0|1", "2|3");
    assertFails("ALTER TABLE cat.t DROP PARTITION (k = 1)").contains("PARTITIONS_NOT_FOUND");
  }

  @Test
  void aColumnThatAnotherClientDroppedStopsOnlyOverwrites() {
    sql("ALTER TABLE cat.t ADD COLUMN g INT", "CALL cat.system.set_partitioning('t', 'k, g')");
    OtherClient.change(pathOf("t"), table -> table.dropColumns(List.of("g")));
    sql("INSERT INTO cat.t VALUES (9, 0)");
    assertFails(() -> oneRow(0).option("partitionOverwriteMode", "dynamic").save(pathOf("t")))
        .contains("lost a column", "set_partitioning");
  }

  @ParameterizedTest
  @ValueSource(strings = {"static", "dynamic"})
  void overwritesConflictOnlyOverTheSamePartition(String mode) {
    SparkSession other = newSession();
    Stream.of(spark, other)
        .forEach(session -> session.conf().set("spark.sql.sources.partitionOverwriteMode", mode));
    Runnable rival =
        () -> {
          SparkSession.setActiveSession(other);
          other.sql("INSERT OVERWRITE cat.t PARTITION (k = 1) VALUES (50)");
        };
    Meanwhile.register(spark, rival);
    sql("INSERT OVERWRITE cat.t PARTITION (k = 0) SELECT meanwhile(id) FROM range(2)");
    Meanwhile.register(spark, rival);
    assertFails("INSERT OVERWRITE cat.t PARTITION (k = 1) SELECT meanwhile(id) FROM range(2)")
        .contains("ConflictException");
    assertThat(rows(COUNTS)).containsExactly("0|2", "1|1", "2|3");
  }
}
