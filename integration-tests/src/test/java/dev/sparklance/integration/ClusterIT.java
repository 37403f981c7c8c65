package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.SparkDriver;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import scala.jdk.javaapi.CollectionConverters;

/** Two executor JVMs, which get the bundle only through spark.jars. */
class ClusterIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.cluster();

  private static final int ROWS = 20_000;

  @TempDir Path directory;

  /** Spark replaces a dead executor, under a new id, and a job may still succeed. */
  @AfterEach
  void noExecutorHasDied() {
    assertThat(CollectionConverters.asJava(spark.session().sparkContext().getExecutorIds()))
        .containsExactlyInAnyOrder("0", "1");
  }

  @Test
  void lanceIsOffTheClassPathOfExecutors() {
    String find = "reflect('java.lang.ClassLoader', 'getSystemResource', '%s.class') != 'null'";
    assertThat(
            spark.sql(
                "SELECT DISTINCT %s, %s FROM range(0, 8, 1, 8)",
                find.formatted("org/apache/spark/SparkConf"), find.formatted("org/lance/Dataset")))
        .containsExactly("true|false");
  }

  @Test
  void readsBackWhatItWrote() {
    create();
    items(ROWS, 2 * ROWS).write().format("lance").mode("append").save(path());

    assertTableHolds(items(0, 2 * ROWS));
    assertThat(spark.sql("SELECT count(*) FROM %s", table())).containsExactly("" + 2 * ROWS);
    assertThat(spark.sql("SELECT label, embedding[1] FROM %s WHERE id = 20001", table()))
        .containsExactly("item 20001|-20001.0");
  }

  @Test
  void aggregatesInLance() {
    spark.sql("SET spark.lance.driver_lookups=false");
    items(0, 6 * ROWS).selectExpr("id", "pmod(id, 2) AS odd").write().format("lance").save(path());
    Dataset<Row> sums = spark.session().table(table()).groupBy("odd").sum("id").orderBy("odd");

    assertThat(SparkDriver.rows(sums)).containsExactly("0|3599940000", "1|3600000000");
    assertThat(sums.queryExecution().executedPlan().toString()).contains("LanceAggregate");
  }

  @Test
  void overwrites() {
    create();
    items(5, 50).write().format("lance").mode("overwrite").save(path());

    assertTableHolds(items(5, 50));
  }

  @Test
  void updates() {
    create();
    spark.sql("UPDATE %s SET label = upper(label) WHERE pmod(id, 7) = 0", table());

    assertTableHolds(
        items(0, ROWS)
            .selectExpr("id", "if(pmod(id, 7) = 0, upper(label), label)", "embedding", "details"));
  }

  @Test
  void deletes() {
    create();
    spark.sql("DELETE FROM %s WHERE id < 6000 OR pmod(id, 3) = 0", table());

    assertTableHolds(items(6000, ROWS).where("pmod(id, 3) != 0"));
  }

  @Test
  void merges() {
    create();
    Dataset<Row> changes =
        items(9_000, ROWS + 500).selectExpr("id", "'merged' AS label", "embedding", "details");
    changes.createOrReplaceTempView("changes");
    spark.sql(
        """
        MERGE INTO %s t USING changes s ON t.id = s.id
        WHEN MATCHED AND s.id < 11000 THEN DELETE
        WHEN MATCHED THEN UPDATE SET label = s.label
        WHEN NOT MATCHED THEN INSERT *
        """,
        table());

    assertTableHolds(items(0, 9_000).union(changes.where("id >= 11000")));
  }

  private void create() {
    items(0, ROWS).write().format("lance").option("embedding.lance.type", "vector(2)").save(path());
  }

  private void assertTableHolds(Dataset<Row> expected) {
    List<String> actual =
        SparkDriver.rows(spark.session().read().format("lance").load(path()).orderBy("id"));
    assertThat(actual).isEqualTo(SparkDriver.rows(expected.orderBy("id")));
  }

  private static Dataset<Row> items(int from, int until) {
    return spark
        .session()
        .range(from, until, 1, 4)
        .selectExpr(
            "id",
            "concat('item ', id) AS label",
            "array(float(id), float(-id)) AS embedding",
            "if(pmod(id, 5) = 0, NULL, named_struct('price', decimal(id))) AS details");
  }

  private String path() {
    return directory.resolve("items.lance").toString();
  }

  private String table() {
    return "lance.`" + path() + "`";
  }
}
