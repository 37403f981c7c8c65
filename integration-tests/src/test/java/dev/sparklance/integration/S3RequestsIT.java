package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.S3Relay.Request;
import dev.sparklance.integration.harness.SparkDriver;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What each common statement asks of an object store, where every request takes some 30 ms. */
class S3RequestsIT {
  private static final AtomicInteger TABLES = new AtomicInteger();

  @RegisterExtension static final S3Proxy s3 = S3Proxy.trusting();

  /** Two tasks would each fetch what neither has cached yet, or not, by their timing. */
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(1);

  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  private final Queue<Request> sent = new ConcurrentLinkedQueue<>();

  private final String name = "t" + TABLES.incrementAndGet();
  private final String path = "lance.`s3://bucket/lake/%s.lance`".formatted(name);

  @BeforeEach
  void createFourDays() {
    relay.intercept(
        request -> {
          sent.add(request);
          return request.forward();
        });
    relay
        .storageOptions()
        .forEach((key, value) -> spark.session().conf().set("spark.lance." + key, value));
    spark.addCatalog("cat", "s3://bucket/lake", Map.of());
    spark.sql(
        "CREATE TABLE cat.%s USING lance PARTITIONED BY (day) AS SELECT id, id DIV 100000 day,"
            + " string(id * 7) s FROM range(0, 400000, 1, 1)",
        name);
  }

  @Test
  void aRepeatedQueryAsksOnceForMetadata() {
    assertThat(again("SELECT count(*) FROM " + path)).hasSize(1);
    // A name can be given to another table, and a directory can be deregistered.
    assertThat(again("SELECT count(*) FROM cat." + name)).hasSize(3);
    assertThat(again("SELECT s FROM " + path + " WHERE id = 7")).hasSize(1 + 2);
  }

  @Test
  void aFullScanFetchesEachSmallFileOnce() {
    sent.clear();
    assertThat(spark.sql("SELECT sum(id + day + bigint(s)) FROM %s", path))
        .containsExactly("639999000000");

    assertThat(sent).filteredOn(request -> request.is(".*\\.lance/data/.*")).hasSize(4);
  }

  @Test
  void aFirstScanOfAColumnReadsEachFooterOnceAndSamplesNothing() {
    sent.clear();
    spark.sql("SELECT max(hash(s)) FROM %s", path);

    // The footer, the page's index and the page.
    assertThat(sent).filteredOn(request -> request.is(".*\\.lance/data/.*")).hasSize(4 * 3);
  }

  @Test
  void aRangeInASmallFileFetchesItsColumnOnce() {
    assertThat(again("SELECT sum(id * day) FROM " + path + " WHERE id BETWEEN 110000 AND 150000"))
        .hasSize(1 + 1);
  }

  @Test
  void smallChanges() {
    // The latest version and its manifest, the file, the commit, and the statistics.
    assertThat(again("INSERT INTO " + path + " VALUES (-1, 9, 'x')")).hasSize(1 + 3 + 1 + 4 + 5);
    assertThat(again("DELETE FROM " + path + " WHERE id = 9 + #")).hasSizeLessThanOrEqualTo(14);
    assertThat(
            again(
                "MERGE INTO "
                    + path
                    + " t USING (SELECT 5L id, 0L day, 'y' s) c ON t.id = c.id WHEN MATCHED THEN"
                    + " UPDATE SET * WHEN NOT MATCHED THEN INSERT *"))
        .hasSizeLessThanOrEqualTo(21);
    assertThat(spark.sql("SELECT count(s), count_if(s = 'y') FROM %s", path))
        .containsExactly("400000|1");
  }

  @Test
  void aQuerySeesOwnChangesAtOnceAndOthersWithinASecond() throws Exception {
    Dataset<Row> table = spark.session().table(path);
    spark.sql("DELETE FROM %s WHERE day = 0", path);
    assertThat(table.count()).isEqualTo(300000);

    table = spark.session().table(path);
    // As if another client had restored the first version.
    Files.delete(Collections.min(s3.objects("lake/" + name + ".lance/_versions")));
    Thread.sleep(1000);
    assertThat(table.count()).isEqualTo(400000);
  }

  /** The requests of a statement's second run. */
  private List<Request> again(String statement) {
    for (String round : List.of("0", "1")) {
      sent.clear();
      spark.session().sql(statement.replace("#", round)).collect();
    }
    return List.copyOf(sent);
  }
}
