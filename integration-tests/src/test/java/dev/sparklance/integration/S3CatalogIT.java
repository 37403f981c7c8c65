package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A LanceCatalog whose root is on S3. */
class S3CatalogIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  @BeforeEach
  void configureCatalog() {
    spark.addCatalog("cat", "s3://" + S3Proxy.BUCKET + "/root", s3.storageOptions());
  }

  @Test
  void createsChangesAndDropsTable() throws IOException {
    spark.sql("CREATE TABLE cat.default.items (id INT, label STRING) USING lance");
    spark.sql("INSERT INTO cat.default.items VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    spark.sql("UPDATE cat.default.items SET label = 'B' WHERE id = 2");
    spark.sql("DELETE FROM cat.default.items WHERE id = 3");

    assertThat(spark.sql("SELECT * FROM cat.default.items"))
        .containsExactlyInAnyOrder("1|a", "2|B");
    assertThat(spark.sql("SHOW TABLES IN cat.default")).contains("default|items|false");
    assertThat(s3.objects("root/items.lance/data")).isNotEmpty();

    spark.sql("DROP TABLE cat.default.items");

    assertThat(spark.sql("SHOW TABLES IN cat.default")).doesNotContain("default|items|false");
    assertThat(s3.objects("root/items.lance")).isEmpty();
  }

  @Test
  void createsAndReplacesTableInNamespace() {
    spark.sql("CREATE NAMESPACE cat.sales");
    spark.sql("CREATE TABLE cat.sales.orders USING lance AS SELECT id FROM range(100)");
    assertThat(spark.sql("SELECT sum(id) FROM cat.sales.orders")).containsExactly("4950");

    spark.sql("REPLACE TABLE cat.sales.orders USING lance AS SELECT 'new' AS state");
    assertThat(spark.sql("SELECT state FROM cat.sales.orders")).containsExactly("new");
  }

  @Test
  void secretIsNeitherShownNorStored() throws IOException {
    spark.sql(
        "CREATE TABLE cat.default.discreet USING lance TBLPROPERTIES ('team' = 'search')"
            + " AS SELECT id FROM range(10)");
    spark.sql("INSERT INTO cat.default.discreet VALUES (10)");

    assertShowsWithoutSecret("SHOW TBLPROPERTIES %s", "team|search");
    assertShowsWithoutSecret("SHOW CREATE TABLE %s", "'team' = 'search'");
    assertShowsWithoutSecret("DESCRIBE EXTENDED %s", "team=search");
    assertShowsWithoutSecret("EXPLAIN EXTENDED SELECT * FROM %s WHERE id > 3", "BatchScan");
    assertShowsWithoutSecret("EXPLAIN FORMATTED SELECT * FROM %s WHERE id > 3", "BatchScan");
    assertShowsWithoutSecret("EXPLAIN EXTENDED INSERT INTO %s VALUES (11)", "AppendData");
    assertThat(s3.objects("root"))
        .isNotEmpty()
        .allSatisfy(
            object -> assertThat(object).binaryContent().asString().doesNotContain(S3Proxy.SECRET));
  }

  private static void assertShowsWithoutSecret(String statement, String expected) {
    assertThat(String.join("\n", spark.sql(statement, "cat.default.discreet")))
        .as(statement)
        .contains(expected)
        .doesNotContain(S3Proxy.SECRET);
  }
}
