package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.HiveMetastore;
import dev.sparklance.integration.harness.SparkDriver;
import dev.sparklance.integration.harness.SparkHome;
import dev.sparklance.integration.harness.SqlCases;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code USING lance} in a Hive metastore, with Spark's own catalog and with ours in its place. */
class HiveIT {
  private static final String SESSION_CATALOG = "spark.sql.catalog.spark_catalog";

  @AutoClose static final HiveMetastore metastore = HiveMetastore.start();

  @RegisterExtension
  static final SparkDriver spark = new SparkDriver("local[2]", metastore.sparkSettings());

  @TempDir Path directory;
  private Path database;

  @Test
  void tablesOutliveTheSparkThatMadeThem() throws Exception {
    SqlCases.named("hive-earlier-spark")
        .assertAllPass(SparkHome.DEFAULT, List.of(), metastore.sparkSettings());

    // Each table is used through the catalog that did not create it.
    assertThat(spark.sql("SELECT * FROM kept.extended")).containsExactly("a|2");
    spark.sql("INSERT INTO kept.extended VALUES ('b', 3)");
    SparkSession extended = spark.session().newSession();
    extended.conf().set(SESSION_CATALOG, "dev.sparklance.catalog.LanceSessionCatalog");
    assertThat(SparkDriver.rows(extended.sql("SELECT body FROM kept.extended ORDER BY n")))
        .containsExactly("a", "b");
    assertThat(SparkDriver.rows(extended.sql("SELECT version, operation FROM kept.plain.history")))
        .containsExactly("1|create", "2|append", "3|delete");
    assertThat(
            SparkDriver.rows(
                extended.sql("SELECT id FROM vector_search('kept.plain', array(0, 1), 1)")))
        .containsExactly("2");
    assertThat(SparkDriver.rows(extended.table("kept.unused"))).isEmpty();
    assertThat(SparkDriver.rows(extended.sql("SELECT * FROM kept.renamed"))).containsExactly("7");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aManagedTableMovesAndGoesWithItsName(boolean extended) {
    useANewDatabase(extended);
    spark.sql("CREATE TABLE t (id BIGINT, s STRING) USING lance");
    spark.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    spark.sql("CREATE TABLE source STORED AS ORC AS SELECT id, 'new' s FROM range(2, 4)");
    spark.sql(
        """
        MERGE INTO t USING source ON t.id = source.id
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
        """);
    spark.sql("ALTER TABLE t RENAME TO u");

    assertThat(spark.sql("SELECT * FROM u ORDER BY id")).containsExactly("1|a", "2|new", "3|new");
    assertThat(spark.sql("SELECT max(version) FROM lance.`%s`.history", database.resolve("u")))
        .containsExactly("3");
    assertThat(database.resolve("t")).doesNotExist();

    spark.sql("DROP TABLE u");
    assertThat(database.resolve("u")).doesNotExist();
    spark.sql("CREATE TABLE u USING lance AS SELECT 'again' s");
    assertThat(spark.sql("SELECT * FROM u")).containsExactly("again");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anExternalTableKeepsItsData(boolean extended) {
    useANewDatabase(extended);
    Path place = directory.resolve("my 100% table");
    spark.session().range(3).write().format("lance").save(place.toString());
    spark.sql("CREATE TABLE t USING lance LOCATION '%s'", place);
    spark.sql("ALTER TABLE t RENAME TO u");
    spark.sql("DELETE FROM u WHERE id = 0");
    spark.sql("DROP TABLE u");

    assertThat(spark.sql("SELECT * FROM lance.`%s`", place)).containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anExternalTableThatIsGoneIsNotTakenForEmpty(boolean extended) {
    useANewDatabase(extended);
    Path place = directory.resolve("t");
    spark.sql("CREATE TABLE t USING lance LOCATION '%s' AS SELECT 1 id", place);
    spark.sql("DROP TABLE lance.`%s` PURGE", place);

    assertThatThrownBy(() -> spark.sql("SELECT * FROM t"))
        .hasMessageContaining(extended ? "TABLE_OR_VIEW_NOT_FOUND" : "no table was found");
    assertThat(place).doesNotExist();
    spark.sql("DROP TABLE t");
    assertThat(spark.sql("SHOW TABLES")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void dataFramesAndStreamsWriteByName(boolean extended) throws Exception {
    useANewDatabase(extended);
    SparkSession session = spark.session();
    session.range(9).write().format("lance").saveAsTable("t");
    session.range(1).write().format("lance").mode("overwrite").saveAsTable("t");
    session.range(1, 2).write().format("lance").mode("append").saveAsTable("t");
    session.range(2, 3).write().insertInto("t");
    session.range(3, 4).writeTo("t").append();
    session
        .readStream()
        .table("t")
        .writeStream()
        .format("lance")
        .option("checkpointLocation", directory.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .toTable("copy")
        .awaitTermination();

    assertThat(spark.sql("SELECT * FROM copy ORDER BY id")).containsExactly("0", "1", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void typesThatHiveLacksAreKept(boolean extended) {
    useANewDatabase(extended);
    spark.sql(
        """
        CREATE TABLE t (`Mixed Case` TIMESTAMP_NTZ, doc VARIANT, code VARCHAR(2), v ARRAY<FLOAT>)
        USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2, float16)')
        """);
    spark.sql(
        "INSERT INTO t VALUES (TIMESTAMP_NTZ '2025-01-02', parse_json('[1]'), 'ab', array(1, 2))");

    assertThat(spark.sql("SELECT `Mixed Case`, to_json(doc), code, v[1] FROM t"))
        .containsExactly("2025-01-02T00:00|[1]|ab|2.0");
    assertThatThrownBy(() -> spark.sql("UPDATE t SET v = array(1)"))
        .hasStackTraceContaining("exactly 2 values");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableStaysWhereItsClonesAndBranchesFindIt(boolean extended) {
    useANewDatabase(extended);
    Path clone = directory.resolve("clone");
    spark.sql("CREATE TABLE t USING lance AS SELECT 1 id");
    spark.sql("CALL lance.system.clone('t', target => '%s')", clone);

    for (String statement :
        List.of(
            "DROP TABLE t",
            "ALTER TABLE t RENAME TO u",
            "DROP DATABASE " + spark.session().catalog().currentDatabase() + " CASCADE")) {
      assertThatThrownBy(() -> spark.session().sql(statement))
          .as(statement)
          .hasMessageContaining("while clones read its files");
    }

    assertThat(spark.sql("SELECT * FROM lance.`%s`", clone)).containsExactly("1");

    spark.sql("DROP TABLE lance.`%s` PURGE", clone);
    spark.sql("CALL lance.system.create_branch('t', 'trial')");
    assertThatThrownBy(() -> spark.sql("ALTER TABLE t RENAME TO u"))
        .hasMessageContaining("while it has branches");
    spark.sql("DROP TABLE t");
    assertThat(database.resolve("t")).doesNotExist();
  }

  @Test
  void ourCatalogAltersTheTableAndTheMetastoresCopy() throws Exception {
    useANewDatabase(true);
    spark.sql("CREATE TABLE t USING lance AS SELECT 1 id, 'a' s, 2.5D x");
    spark.sql("ALTER TABLE t RENAME COLUMN s TO body");
    spark.sql("ALTER TABLE t ALTER COLUMN id TYPE BIGINT");
    spark.sql("ALTER TABLE t DROP COLUMN x");
    spark.sql("ALTER TABLE t ADD COLUMN n INT DEFAULT 5 FIRST");

    assertThat(spark.sql("SELECT * FROM t")).containsExactly("5|1|a");
    assertThat(spark.sql("SELECT * FROM t VERSION AS OF 1")).containsExactly("1|a|2.5");
    assertThat(
            spark
                .session()
                .sessionState()
                .catalog()
                .getTableMetadata(new TableIdentifier("t"))
                .schema()
                .simpleString())
        .isEqualTo("struct<n:int,id:bigint,body:string>");
  }

  @Test
  void ourCatalogLeavesHivesTablesAndViewsAlone() {
    useANewDatabase(true);
    spark.sql("CREATE TABLE h (id INT) PARTITIONED BY (day INT) STORED AS ORC");
    spark.sql("INSERT INTO h PARTITION (day = 1) VALUES (1)");
    spark.sql("ALTER TABLE h ADD COLUMNS (s STRING)");
    spark.sql("CREATE TABLE t USING lance AS SELECT * FROM h");
    spark.sql("CREATE VIEW both AS SELECT * FROM h UNION ALL SELECT * FROM t");
    spark.session().table("both").write().mode("overwrite").saveAsTable("p");
    spark.session().table("both").write().mode("overwrite").saveAsTable("p");

    assertThat(spark.sql("SHOW PARTITIONS h")).containsExactly("day=1");
    assertThat(spark.sql("SELECT * FROM p")).containsExactly("1|null|1", "1|null|1");
  }

  @Test
  void sparksCatalogRefusesAnAlter() {
    useANewDatabase(false);
    spark.sql("CREATE TABLE t USING lance AS SELECT 1 id");

    assertThatThrownBy(() -> spark.sql("ALTER TABLE t ADD COLUMN x INT"))
        .hasMessageContaining("LanceSessionCatalog");
    assertThat(spark.session().table("t").columns()).containsExactly("id");
  }

  private void useANewDatabase(boolean extended) {
    if (extended) {
      spark.session().conf().set(SESSION_CATALOG, "dev.sparklance.catalog.LanceSessionCatalog");
    }
    String name = "db_" + UUID.randomUUID().toString().replace("-", "");
    database = metastore.warehouse().resolve(name + ".db");
    spark.sql("CREATE DATABASE %s", name);
    spark.sql("USE %s", name);
  }
}
