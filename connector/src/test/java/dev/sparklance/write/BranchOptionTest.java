package dev.sparklance.write;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whichever way a write is given the option branch, main stays as it is. */
class BranchOptionTest extends LanceTest {
  @BeforeEach
  void createBranch() {
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT 0 id",
        "CALL cat.system.create_branch('t', 'audit')");
  }

  @AfterEach
  void mainIsUntouched() {
    assertThat(version("t")).isEqualTo(1);
  }

  private DataFrameWriterV2<Row> toAudit(String query) {
    return spark.sql(query).writeTo("cat.t").option("branch", "audit");
  }

  private void assertAudit(String... expected) {
    assertThat(rows("SELECT * FROM cat.t.branch_audit")).containsExactly(expected);
  }

  @Test
  void theFirstDataFrameWriter() {
    writer("SELECT 1 id").option("branch", "audit").mode("overwrite").save(pathOf("t"));
    writer("SELECT 2 id").option("branch", "audit").mode("append").saveAsTable("cat.t");
    writer("SELECT 3").option("branch", "audit").insertInto("cat.t");
    assertAudit("1", "2", "3");
    writer("SELECT 4 id")
        .option("branch", "audit")
        .option("replaceWhere", "id > 1")
        .mode("overwrite")
        .saveAsTable("cat.t");
    assertAudit("1", "4");
    writer("SELECT 'x' s").option("branch", "audit").mode("overwrite").saveAsTable("cat.t");
    writer("SELECT 'y' s, 1 n")
        .option("branch", "audit")
        .option("mergeSchema", true)
        .mode("append")
        .saveAsTable("cat.t");
    assertAudit("x|NULL", "y|1");
    assertThat(rows(spark.read().option("branch", "audit").table("cat.t")))
        .containsExactly("x|NULL", "y|1");
  }

  @Test
  void writeTo() throws Exception {
    toAudit("SELECT 1 id").overwritePartitions();
    assertAudit("1");
    toAudit("SELECT 'a' s").replace();
    toAudit("SELECT 'b' s").append();
    toAudit("SELECT 'aa' s").overwrite(expr("s < 'b'"));
    assertAudit("aa", "b");
    toAudit("SELECT true b").createOrReplace();
    assertAudit("true");
  }

  @Test
  void sqlOptionsBelongToTheirOwnMentionOfTheTable() {
    sql(
        "INSERT INTO cat.t WITH (branch = 'audit') SELECT id + 1 FROM cat.t",
        "INSERT INTO cat.t WITH (branch = 'audit') SELECT id + 2 FROM cat.t");
    assertAudit("0", "1", "2");
    assertThat(rows("SELECT * FROM cat.t WITH (branch = 'audit') UNION ALL SELECT * FROM cat.t"))
        .containsExactly("0", "0", "1", "2");
  }

  @Test
  void streams() throws Exception {
    sql("CREATE TABLE cat.source USING lance AS SELECT 1 id");
    stream("first").start(pathOf("t")).awaitTermination();
    stream("second").toTable("cat.t").awaitTermination();
    assertAudit("0", "1", "1");
  }

  private DataStreamWriter<Row> stream(String checkpoint) {
    return spark
        .readStream()
        .table("cat.source")
        .writeStream()
        .format("lance")
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", path(checkpoint))
        .option("branch", "audit");
  }

  @Test
  void aVersionOfABranchIsNeverMains() {
    sql("INSERT INTO cat.t.branch_audit VALUES (1)");

    assertThat(rows(spark.read().option("branch", "audit").option("version", 2).table("cat.t")))
        .containsExactly("0", "1");
    assertFails(
            () ->
                spark
                    .read()
                    .option("branch", "audit")
                    .option("versionAsOf", 1)
                    .table("cat.t")
                    .collect())
        .contains("Name the branch");
  }

  @Test
  void aBranchThatIsMissingIsAnError() {
    assertFails(
            () ->
                writer("SELECT 1 id")
                    .option("branch", "typo")
                    .mode("overwrite")
                    .saveAsTable("cat.t"))
        .contains("no branch 'typo'");
    assertFails(() -> spark.range(1).writeTo("cat.u").option("branch", "audit").create())
        .contains("no branch 'audit'");
    assertThat(rows("SHOW TABLES IN cat")).hasSize(1);
    sql("CREATE TEMPORARY VIEW v USING lance OPTIONS (path '%s')".formatted(pathOf("t")));
    assertFails("INSERT INTO v WITH (branch = 'audit') VALUES (1)").contains("through the view");
  }

  @Test
  void icebergsAuditBranchIsNotTakenForMain() {
    sql("SET spark.wap.branch=elsewhere");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("0");
    sql("SET spark.wap.branch=audit");
    for (String statement :
        new String[] {
          "INSERT INTO cat.t VALUES (1)",
          "DELETE FROM cat.t",
          "UPDATE cat.t SET id = 1",
          "REPLACE TABLE cat.t AS SELECT 1 id",
          "SELECT * FROM cat.t"
        }) {
      assertFails(statement).contains("spark.wap.branch is set");
    }
    sql("INSERT INTO cat.t.branch_audit VALUES (1)");
    assertAudit("0", "1");
  }
}
