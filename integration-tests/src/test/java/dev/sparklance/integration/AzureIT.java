package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.integration.harness.Azurite;
import dev.sparklance.integration.harness.Race;
import dev.sparklance.integration.harness.SparkDriver;
import dev.sparklance.integration.harness.StandIn;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tables on Azurite, reached by Hadoop's settings. SqlCasesIT runs some of its cases there too. */
class AzureIT {
  private static final String HOST = Azurite.ACCOUNT + ".dfs.core.windows.net";
  private static final String ROOT = "abfss://" + Azurite.CONTAINER + "@" + HOST + "/lake";
  private static final Duration TOKEN_LIFETIME = Duration.ofSeconds(3);
  private static final int WRITERS = 4;

  @RegisterExtension static final Azurite azurite = new Azurite(true);

  @RegisterExtension
  static final StandIn login =
      new StandIn(
          (path, form) ->
              Optional.of(Azurite.token(TOKEN_LIFETIME))
                  .filter(token -> form.contains("client_secret=right")));

  @RegisterExtension static final SparkDriver spark = SparkDriver.local(WRITERS).withCloudClients();

  @TempDir Path checkpoint;

  @BeforeEach
  void signInByKey() {
    spark.set(
        Map.of(
            "fs.azure.abfs.endpoint",
            azurite.address(),
            "fs.azure.account.key." + HOST,
            Azurite.KEY,
            "spark.lance.storage.allow_invalid_certificates",
            "true",
            // An option of Lance's own keeps ABFS out of it, whose protocol Azurite lacks.
            "spark.lance.storage.azure_storage_account_name",
            Azurite.ACCOUNT));
    spark.addCatalog("cat", ROOT, Map.of());
  }

  @ParameterizedTest
  @EnumSource(Edit.class)
  void everyKindOfChange(Edit edit) {
    Subject table = Subject.create(spark);
    spark.session().sql(edit.on("cat", table));
    assertThat(table.state()).isEqualTo(edit.outcome());
  }

  @Test
  void blobsSearchesRefsAndStreams() throws Exception {
    spark.sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)', 'b.lance.type'"
            + " = 'blob', enable_stable_row_ids = true) AS SELECT id, array(float(id), 1F) v,"
            + " concat('word', id) s, binary(repeat('x', int(id) * 300)) b FROM range(0, 300, 1,"
            + " 2)");
    spark.sql("CREATE INDEX by_v ON cat.t USING ivf_flat (v)");
    spark.sql("CREATE INDEX by_s ON cat.t USING inverted (s)");
    spark.sql("CREATE INDEX grams ON cat.t USING ngram (s)");
    spark.sql("CALL cat.system.create_tag('t', 'full')");
    spark.sql("CALL cat.system.create_branch('t', 'dev')");
    spark.sql("DELETE FROM cat.t.branch_dev WHERE id > 9");
    spark.sql("DELETE FROM cat.t WHERE id > 99");
    spark.sql("CALL cat.system.restore('t', 'full')");
    spark.sql("CALL cat.system.clone('t', target => 'copy')");
    spark.sql("CALL cat.system.cleanup('t', retain_last => 1)");
    spark
        .session()
        .readStream()
        .table("cat.copy")
        .select("id")
        .writeStream()
        .format("lance")
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", checkpoint.toString())
        .toTable("cat.ids")
        .awaitTermination();

    assertThat(spark.sql("SELECT id FROM vector_search('cat.t', array(7.2, 1), 1)"))
        .containsExactly("7");
    assertThat(spark.sql("SELECT length(b) FROM text_search('cat.t', 'word299', 1)"))
        .containsExactly("89700");
    assertThat(spark.sql("SELECT sum(id) FROM cat.t.branch_dev")).containsExactly("45");
    assertThat(spark.sql("SELECT sum(id) FROM cat.ids")).containsExactly("44850");
  }

  @Test
  void oneOfRacingCreatesWinsAndRacingChangesAllLand() throws InterruptedException {
    String path = ROOT + "/raced";
    assertThat(
            Race.run(
                    WRITERS,
                    writer ->
                        spark.session().range(0, WRITERS, 1, 1).write().format("lance").save(path))
                .values())
        .hasSize(WRITERS - 1)
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("already exists"));
    assertThat(
            Race.run(
                WRITERS,
                writer -> {
                  spark.sql("INSERT INTO lance.`%s` VALUES (%d)", path, 10 + writer);
                  spark.sql("DELETE FROM lance.`%s` WHERE id = %d", path, writer);
                }))
        .isEmpty();
    assertThat(spark.sql("SELECT id FROM lance.`%s` ORDER BY id", path))
        .containsExactly("10", "11", "12", "13");
    assertThat(spark.sql("SELECT max(version) FROM lance.`%s`.history", path)).containsExactly("9");
  }

  @Test
  void aSharedAccessSignature() {
    spark.set(
        Map.of(
            "fs.azure.account.auth.type",
            "SAS",
            "fs.azure.sas.fixed.token." + HOST,
            Azurite.sas(Instant.now().plusSeconds(600))));
    Subject table = Subject.create(spark);
    spark.session().sql(Edit.MERGE.on("cat", table));
    assertThat(table.state()).isEqualTo(Edit.MERGE.outcome());

    String expired = Azurite.sas(Instant.now().minusSeconds(600));
    spark.set(Map.of("fs.azure.sas.fixed.token." + HOST, expired));
    assertThat(ExceptionUtils.getStackTrace(catchThrowable(table::state)))
        .contains(HOST, "the job's Hadoop settings, as azure_storage_sas_key", "have not expired")
        .doesNotContain(StringUtils.substringAfter(expired, "sig=").substring(0, 12));
  }

  @Test
  void aWriteOutlivesItsOauthToken() {
    spark.set(
        Map.of(
            "fs.azure.account.auth.type." + HOST,
            "OAuth",
            "fs.azure.account.oauth.provider.type." + HOST,
            "org.apache.hadoop.fs.azurebfs.oauth2.ClientCredsTokenProvider",
            "fs.azure.account.oauth2.client.endpoint",
            login.url(),
            "fs.azure.account.oauth2.client.id",
            "job",
            "fs.azure.account.oauth2.client.secret",
            "right"));

    spark.sql(
        "CREATE TABLE cat.slow USING lance AS SELECT id FROM range(0, 400000, 1, 1) WHERE id <"
            + " 399999 OR reflect('java.lang.Thread', 'sleep', %dL) IS NOT NULL",
        2 * TOKEN_LIFETIME.toMillis());
    assertThat(spark.sql("SELECT sum(id) FROM cat.slow")).containsExactly("79999800000");

    spark.set(Map.of("fs.azure.account.oauth2.client.secret", "dummy-mistyped"));
    assertThat(
            ExceptionUtils.getStackTrace(catchThrowable(() -> spark.sql("SELECT * FROM cat.slow"))))
        .contains(HOST, "no credentials came from Hadoop's provider")
        .doesNotContain("dummy-mistyped");
  }
}
