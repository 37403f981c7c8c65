package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What a directory catalog on S3 makes of odd names, of other clients' marks, and of a bad moment.
 */
class S3NamespaceIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);
  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  @Test
  void aDeregisteredTableHasNoNameAndKeepsItsData() throws IOException {
    spark.addCatalog("cat", "s3://" + S3Proxy.BUCKET + "/marked", s3.storageOptions());
    spark.sql("CREATE TABLE cat.t USING lance AS SELECT 1 id");
    s3.put("marked/t.lance/.lance-deregistered", "");

    assertThatThrownBy(() -> spark.sql("SELECT * FROM cat.t")).hasMessageContaining("NOT_FOUND");
    spark.sql("DROP TABLE IF EXISTS cat.t");
    assertThat(spark.sql("SELECT * FROM cat.`s3://%s/marked/t.lance`", S3Proxy.BUCKET))
        .containsExactly("1");
  }

  @Test
  void namesAreListedAsTheyWereTyped() {
    spark.addCatalog("cat", "s3://" + S3Proxy.BUCKET + "/odd", s3.storageOptions());
    spark.sql("CREATE TABLE cat.`My Table` USING lance AS SELECT 1 id");
    spark.sql("CREATE TABLE cat.`café` USING lance AS SELECT 2 id");

    assertThat(spark.sql("SHOW TABLES IN cat.default"))
        .containsExactlyInAnyOrder("default|My Table|false", "default|café|false");
    assertThat(spark.sql("SELECT * FROM cat.`my table`")).containsExactly("1");
  }

  /** Clients after Lance 7, such as Node's, put a space in a key as it is. */
  @Test
  void aTableUnderAKeyWithASpaceIsNotTakenForAbsent() throws IOException {
    spark.addCatalog("cat", "s3://" + S3Proxy.BUCKET + "/my lake", s3.storageOptions());
    spark.sql("CREATE TABLE cat.t USING lance AS SELECT 1 id");
    Path ours =
        s3.objects("my%20lake/t.lance/_versions").get(0).getParent().getParent().getParent();
    Files.move(ours, ours.resolveSibling("my lake"));

    for (String statement :
        List.of(
            "SELECT * FROM cat.t",
            "SELECT * FROM cat.`s3://bucket/my lake/t.lance`",
            "CREATE TABLE IF NOT EXISTS cat.t (id INT) USING lance",
            "CREATE TABLE cat.`s3://bucket/my lake/t.lance` (id INT) USING lance")) {
      assertThatThrownBy(() -> spark.session().sql(statement))
          .hasMessageContaining("a key with a space");
    }
    assertThat(s3.objects("my%20lake")).isEmpty();
  }

  @Test
  void aStoreThatFailsWhileTheCatalogConnectsDoesNotEmptyIt() {
    String root = "s3://" + S3Proxy.BUCKET + "/shaky";
    spark.addCatalog("direct", root, s3.storageOptions());
    spark.addCatalog("cat", root, relay.storageOptions());
    spark.sql("CREATE NAMESPACE direct.db");
    // The first listing is the look for a manifest, and the next ones are the namespace's own.
    AtomicInteger listings = new AtomicInteger();
    relay.intercept(
        request ->
            request.is("GET .*list-type.*") && listings.incrementAndGet() > 1
                ? request.error(403)
                : request.forward());

    assertThatThrownBy(() -> spark.sql("SHOW NAMESPACES IN cat"))
        .hasMessageContaining("__manifest");
    relay.intercept(S3Relay.Request::forward);
    assertThat(spark.sql("SHOW NAMESPACES IN cat")).containsExactlyInAnyOrder("default", "db");
  }
}
