package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.S3Relay.Request;
import dev.sparklance.integration.harness.SparkDriver;
import dev.sparklance.integration.harness.StandIn;
import dev.sparklance.integration.harness.TemporaryKeys;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Keys that expire in seconds, on a driver and on executors of their own. */
class RenewalIT {
  private static final TemporaryKeys keys = new TemporaryKeys();
  private static final long THREE_LIFETIMES = 3 * TemporaryKeys.LIFETIME.toMillis();
  private static volatile String endpoint;

  @RegisterExtension static final S3Proxy s3 = S3Proxy.trusting();
  @RegisterExtension static final StandIn sts = new StandIn((path, form) -> keys.assumeRole(form));
  @RegisterExtension static final StandIn namespace = new StandIn((path, body) -> describe(path));

  @RegisterExtension
  static final SparkDriver spark =
      SparkDriver.cluster()
          .withCloudClients()
          .with("spark.executorEnv.AWS_ENDPOINT_URL_STS", sts.url());

  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  private final Queue<Request> accepted = new ConcurrentLinkedQueue<>();
  private final Queue<Request> denied = new ConcurrentLinkedQueue<>();

  @TempDir Path checkpoint;

  @BeforeEach
  void checkEveryRequest() {
    keys.revoke(false);
    endpoint = relay.endpoint();
    relay.intercept(
        request -> {
          boolean good = keys.accepts(request);
          (good ? accepted : denied).add(request);
          return good ? request.forwardInClear() : request.error(403);
        });
  }

  @Test
  void aWriteAndAStreamOutliveThreeRenewalsOfARole() throws Exception {
    assumeRole();
    spark.set(Map.of("fs.s3a.encryption.algorithm", "SSE-KMS", "fs.s3a.encryption.key", "kms"));
    spark.sql("CREATE TABLE cat.t (id BIGINT) USING lance");
    spark.sql("CREATE TABLE cat.streamed (value BIGINT) USING lance");

    StreamingQuery stream =
        spark
            .session()
            .readStream()
            .format("rate")
            .option("rowsPerSecond", 10)
            .option("numPartitions", 1)
            .load()
            .select("value")
            .writeStream()
            .trigger(Trigger.ProcessingTime(500))
            .option("checkpointLocation", checkpoint.toString())
            .toTable("cat.streamed");
    writeSlowly("cat.t");
    assertThat(stream.isActive()).isTrue();
    stream.stop();
    assertThat(
            spark.sql(
                "SELECT count(*) > 100, count(*) = max(value) + 1, count(DISTINCT value) = count(*)"
                    + " FROM cat.streamed"))
        .containsExactly("true|true|true");
    assertThat(keysOf("PUT .*streamed.lance/data/.*")).hasSizeGreaterThan(3);
    assertThat(keysOf("PUT .*streamed.lance/_versions/.*")).hasSizeGreaterThan(3);
    assertThat(accepted)
        .filteredOn(request -> request.is("PUT .*"))
        .allMatch(
            put ->
                put.header("x-amz-server-side-encryption-aws-kms-key-id")
                    .equals(Optional.of("kms")));
  }

  @Test
  void aNamespacesKeysAreRenewedAndTheCachesStayWarm() throws Exception {
    spark
        .session()
        .range(0)
        .write()
        .format("lance")
        .options(s3.storageOptions())
        .save("s3://bucket/vended");
    spark.set(
        Map.of(
            "spark.sql.catalog.rest",
            "dev.sparklance.catalog.LanceCatalog",
            "spark.sql.catalog.rest.impl",
            "rest",
            "spark.sql.catalog.rest.uri",
            namespace.url()));
    writeSlowly("rest.t");

    assertThat(spark.sql("SELECT id FROM rest.t WHERE id = 7")).containsExactly("7");
    Set<String> before = keysOf(".*");
    Thread.sleep(TemporaryKeys.LIFETIME.toMillis());
    accepted.clear();
    assertThat(spark.sql("SELECT id FROM rest.t WHERE id = 7")).containsExactly("7");
    assertThat(keysOf(".*")).isNotEmpty().doesNotContainAnyElementsOf(before);
    assertThat(keysOf(".*\\.manifest")).isEmpty();

    // The third task starts after the keys that the backfill began with have expired.
    spark.sql("INSERT OVERWRITE rest.t SELECT id FROM range(0, 3, 1, 3)");
    spark.sql("SET spark.sql.files.maxPartitionBytes=1");
    spark.sql(
        "CALL rest.system.add_columns('t', map('n', \"IF(reflect('java.lang.Thread', 'sleep', IF(id"
            + " < 2, %dL, 0L)) IS NULL, 0, -id)\"))",
        TemporaryKeys.LIFETIME.toMillis());
    assertThat(spark.sql("SELECT sum(n) FROM rest.t")).containsExactly("-3");
    assertThat(denied).isEmpty();
  }

  @Test
  void aRoleThatIsTakenAwayIsNamedAndItsKeysAreNot() throws Exception {
    assumeRole();
    spark.sql("CREATE TABLE cat.lost USING lance AS SELECT 1 id");
    keys.revoke(true);
    Thread.sleep(TemporaryKeys.LIFETIME.toMillis());
    assertThat(
            ExceptionUtils.getStackTrace(catchThrowable(() -> spark.sql("SELECT * FROM cat.lost"))))
        .contains(
            "s3://bucket",
            "AssumedRoleCredentialProvider",
            "could not renew",
            "Check that the credentials")
        .doesNotContain(TemporaryKeys.SECRET, S3Proxy.SECRET);
  }

  @AfterAll
  static void forgetSts() {
    System.clearProperty("aws.endpointUrlSts");
  }

  private void assumeRole() {
    // Hadoop's own setting for this needs the SDK's whole bundle.
    System.setProperty("aws.endpointUrlSts", sts.url());
    spark.set(relay.hadoopSettings());
    spark.set(
        Map.of(
            "fs.s3a.aws.credentials.provider",
            "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider",
            "fs.s3a.assumed.role.arn",
            "arn:aws:iam::1:role/job",
            "fs.s3a.access.key",
            S3Proxy.ACCESS_KEY,
            "fs.s3a.secret.key",
            S3Proxy.SECRET));
    spark.addCatalog("cat", "s3a://bucket/lake", Map.of());
  }

  /** lance-core starts the one file with the first batch, and stores it after the last. */
  private void writeSlowly(String table) {
    spark.sql(
        "INSERT INTO %s SELECT id FROM range(0, 400000, 1, 1) WHERE id < 399999 OR"
            + " reflect('java.lang.Thread', 'sleep', %dL) IS NOT NULL",
        table, THREE_LIFETIMES);
    assertThat(spark.sql("SELECT sum(id), count(DISTINCT _fragid) FROM %s", table))
        .containsExactly("79999800000|1");
    assertThat(denied).isEmpty();
  }

  private Set<String> keysOf(String pattern) {
    return accepted.stream()
        .filter(request -> request.is(pattern))
        .map(Request::key)
        .collect(Collectors.toSet());
  }

  private static Optional<String> describe(String path) {
    return path.endsWith("/list")
        ? Optional.of("{\"namespaces\":[]}")
        : keys.vend()
            .map(
                vended ->
                    "{\"location\":\"s3://bucket/vended\",\"storage_options\":{%s,\"aws_endpoint\":\"%s\",\"aws_region\":\"us-east-1\",\"allow_http\":\"true\"}}"
                        .formatted(vended, endpoint));
  }
}
