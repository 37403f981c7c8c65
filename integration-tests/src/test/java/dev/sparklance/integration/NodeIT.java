package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.NodeClient;
import dev.sparklance.integration.harness.SparkDriver;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Node client reads a table that Spark wrote, altered, backfilled and compacted. */
class NodeIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"none", "zstd"})
  void readsTheEncodingsThatWeHintAt(String compression) throws Exception {
    String path = directory.resolve("items.lance").toString();
    spark.sql(
        "CREATE TABLE lance.`%s` USING lance TBLPROPERTIES (compression = '%s') AS SELECT id,"
            + " chr(65 + pmod(id, 2)) flag, concat('item ', id) name FROM range(20000)",
        path, compression);

    assertThat(NodeClient.run("sums.mjs", directory.toString()))
        .containsExactly("20000|199990000|1310000|199990000");
  }

  @Test
  void changesAPartitionedTableBetweenOurSteps() throws Exception {
    String path = directory.resolve("items.lance").toString();
    String days = "SELECT day, count(*), sum(n), max(id) FROM lance.`%s` GROUP BY day ORDER BY day";
    spark.sql(
        "CREATE TABLE lance.`%s` USING lance PARTITIONED BY (day) AS SELECT int(id) id, int(id div"
            + " 100) day, 1 n FROM range(300)",
        path);

    assertThat(NodeClient.run("change.mjs", directory.toString(), "append"))
        .containsExactly("items|303");
    spark.sql("INSERT OVERWRITE lance.`%s` PARTITION (day = 1) VALUES (500, 5)", path);
    assertThat(spark.sql(days, path))
        .containsExactly("0|101|101|1000", "1|1|5|500", "2|101|101|1002");

    assertThat(NodeClient.run("change.mjs", directory.toString(), "update"))
        .containsExactly("items|1197");
    assertThat(spark.sql("SELECT count(*), min(id), max(n) FROM lance.`%s` WHERE day = 2", path))
        .containsExactly("111|0|100");
    spark.sql("ANALYZE TABLE lance.`%s` COMPUTE STATISTICS", path);
    spark.sql(
        "MERGE INTO lance.`%s` t USING (SELECT 3 id, 0 day, 7 n) s ON t.id = s.id WHEN MATCHED THEN"
            + " UPDATE SET *",
        path);

    assertThat(NodeClient.run("change.mjs", directory.toString(), "optimize"))
        .containsExactly("items|1104");
    spark.sql("ALTER TABLE lance.`%s` DROP PARTITION (day = 1)", path);
    List<String> expected = List.of("0|92|98|1000", "2|110|1001|1002");
    assertThat(spark.sql(days, path)).isEqualTo(expected);
    spark.sql("CALL lance.system.compact('%s')", path);
    assertThat(spark.sql("SELECT partition.day, fragments FROM lance.`%s`.partitions", path))
        .containsExactly("0|1", "2|1");
    assertThat(spark.sql(days, path)).isEqualTo(expected);
  }

  @Test
  void readsAnEvolvedTable() throws Exception {
    String path = directory.resolve("items.lance").toString();
    for (String statement :
        List.of(
            "CREATE TABLE lance.`%s` (id INT, gone INT, json STRING, source STRUCT<site: STRING>,"
                + " image BINARY) USING lance TBLPROPERTIES ('json.lance.type' = 'json',"
                + " 'image.lance.type' = 'blob')",
            "INSERT INTO lance.`%s` VALUES (1, 0, '{\"a\":1}', struct('x'), binary('one')), (2, 0,"
                + " NULL, NULL, NULL), (3, 0, '[]', struct('z'), X''), (4, 0, NULL, NULL, NULL)",
            "DELETE FROM lance.`%s` WHERE id = 4",
            "ALTER TABLE lance.`%s` ADD COLUMNS (lang STRING DEFAULT 'en' AFTER id, source.rank"
                + " INT)",
            "ALTER TABLE lance.`%s` DROP COLUMN gone",
            "ALTER TABLE lance.`%s` RENAME COLUMN json TO doc",
            "ALTER TABLE lance.`%s` ALTER COLUMN id TYPE BIGINT",
            "CALL lance.system.add_columns('%s', map('v', 'array(float(id), 0F)'), map('v',"
                + " 'vector(2)'))")) {
      spark.sql(statement, path);
    }
    List<String> expected =
        List.of(
            "id,lang,doc,source,image,v",
            "[1,\"en\",\"{\\\"a\\\":1}\",{\"site\":\"x\",\"rank\":null},[1,0],\"one\"]",
            "[2,\"en\",null,null,[2,0],null]",
            "[3,\"en\",\"[]\",{\"site\":\"z\",\"rank\":null},[3,0],\"\"]");
    assertThat(NodeClient.run("read.mjs", directory.toString())).isEqualTo(expected);

    spark.sql("CALL lance.system.compact('%s')", path);
    assertThat(NodeClient.run("read.mjs", directory.toString())).isEqualTo(expected);
  }

  @Test
  void changesATableAfterAMergedSchemaAPublishedBranchAndAPurge() throws Exception {
    String path = directory.resolve("items.lance").toString();
    spark.sql(
        "CREATE TABLE lance.`%s` USING lance AS SELECT int(id) id, int(id div 100) day FROM"
            + " range(200)",
        path);
    spark.sql("CALL lance.system.create_branch('%s', 'audit')", path);
    spark
        .session()
        .sql("SELECT int(id) id, 2 day, 1 n FROM range(200, 300)")
        .write()
        .format("lance")
        .option("mergeSchema", true)
        .option("branch", "audit")
        .mode("append")
        .save(path);
    spark.sql("CALL lance.system.publish_branch('%s', 'audit')", path);
    spark.sql("CALL lance.system.drop_branch('%s', 'audit')", path);
    assertThat(NodeClient.run("change.mjs", directory.toString(), "append"))
        .containsExactly("items|103");

    spark.sql("DELETE FROM lance.`%s` WHERE id = 200", path);
    spark.sql("CALL lance.system.purge_deleted('%s')", path);

    assertThat(NodeClient.run("change.mjs", directory.toString(), "optimize"))
        .containsExactly("items|102");
    assertThat(spark.sql("SELECT count(*), sum(n) FROM lance.`%s`", path))
        .containsExactly("302|102");
  }
}
