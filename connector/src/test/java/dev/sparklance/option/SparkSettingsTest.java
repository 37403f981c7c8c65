package dev.sparklance.option;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.table.DataFragment;
import dev.sparklance.testing.LanceTest;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** Spark's own settings act on a Lance table as they do on others. */
class SparkSettingsTest extends LanceTest {
  @Test
  void maxRecordsPerFile() {
    String six = "SELECT id FROM range(0, 6, 1, 1)";
    sql("SET spark.sql.files.maxRecordsPerFile=4", "CREATE TABLE cat.t AS " + six);
    writer(six).option("maxRecordsPerFile", 5).insertInto("cat.t");
    writer(six).option("maxRecordsPerFile", 0).insertInto("cat.t");
    sql("ALTER TABLE cat.t SET TBLPROPERTIES (max_rows_per_file = 3)", "INSERT INTO cat.t " + six);

    assertThat(snapshot(pathOf("t")).fragments())
        .extracting(DataFragment::liveRows)
        .containsExactly(4L, 2L, 5L, 1L, 6L, 3L, 3L);
  }

  @Test
  void aTableBehindAViewGetsTheSessionsSettings() {
    sql("SET spark.lance.nanos=string");
    writer("SELECT '2024-01-01 00:00:00.000000001' t")
        .option("t.lance.type", "timestamp(ns)")
        .save(pathOf("t"));
    sql("CREATE TEMPORARY VIEW v AS SELECT t FROM cat.t");

    assertThat(rows("SELECT t FROM v")).containsExactly("2024-01-01 00:00:00.000000001");
  }

  @Test
  void theTasksOfInnerQueriesSeeTheSessionsSettings() {
    spark
        .udf()
        .register(
            "batch_rows",
            (UDF1<Long, Integer>) id -> SQLConf.get().arrowMaxRecordsPerBatch(),
            DataTypes.IntegerType);
    sql(
        "CREATE TABLE cat.t TBLPROPERTIES ('v.lance.type' = 'vector(1)') AS SELECT 1L id, array(1F)"
            + " v",
        "SET spark.sql.execution.arrow.maxRecordsPerBatch=7",
        "CALL cat.system.add_columns('t', map('seen', 'batch_rows(id)'))");

    assertThat(rows("SELECT seen FROM cat.t")).containsExactly("7");
    assertThat(
            rows(
                "SELECT id FROM vector_search('cat.t', array(1), 1, filter => 'batch_rows(id) ="
                    + " 7')"))
        .containsExactly("1");
  }
}
