package dev.sparklance.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.S3Relay.Request;
import dev.sparklance.integration.harness.SparkDriver;
import dev.sparklance.integration.harness.StandIn;
import dev.sparklance.integration.harness.TemporaryKeys;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A job that is set up for Parquet on S3, and gives Lance nothing of its own. */
class S3aSettingsIT {
  private static final String PROVIDER = "fs.s3a.aws.credentials.provider";
  private static final String OF_THE_SDK = "software.amazon.awssdk.auth.credentials.";
  private static final TemporaryKeys keys = new TemporaryKeys();

  @RegisterExtension static final S3Proxy s3 = S3Proxy.trusting();
  @RegisterExtension static final StandIn sts = new StandIn((path, form) -> keys.assumeRole(form));
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2).withCloudClients();
  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  private final Queue<Request> sent = new ConcurrentLinkedQueue<>();
  private final Properties systemProperties = (Properties) System.getProperties().clone();

  @TempDir Path directory;

  @BeforeEach
  void recordRequests() {
    relay.intercept(
        request -> {
          sent.add(request);
          return request.forwardInClear();
        });
    spark.set(relay.hadoopSettings());
    spark.addCatalog("cat", "s3a://bucket/lake", Map.of());
  }

  @AfterEach
  void restoreSystemProperties() {
    System.setProperties(systemProperties);
  }

  @Test
  void webIdentity() throws IOException {
    System.setProperty(
        "aws.webIdentityTokenFile",
        Files.writeString(directory.resolve("token"), "dummy").toString());
    System.setProperty("aws.roleArn", "arn:aws:iam::1:role/pod");
    System.setProperty("aws.endpointUrlSts", sts.url());
    spark.set(Map.of(PROVIDER, OF_THE_SDK + "WebIdentityTokenFileCredentialsProvider"));
    assertSignedBy("pod\\d+");
  }

  @Test
  void aProfileAfterAProviderThatFindsNothing() throws IOException {
    System.setProperty(
        "aws.sharedCredentialsFile",
        Files.writeString(
                directory.resolve("credentials"),
                "[default]\naws_access_key_id=profile\naws_secret_access_key=dummy\n")
            .toString());
    spark.set(
        Map.of(
            PROVIDER,
            OF_THE_SDK
                + "SystemPropertyCredentialsProvider,com.amazonaws.auth.profile.ProfileCredentialsProvider"));
    assertSignedBy("profile");
  }

  @Test
  void anyOtherClassForOneBucket() {
    System.setProperty("aws.accessKeyId", "property");
    System.setProperty("aws.secretAccessKey", "dummy");
    spark.set(
        Map.of(
            "fs.s3a.bucket.bucket.aws.credentials.provider",
            OF_THE_SDK + "SystemPropertyCredentialsProvider"));
    assertSignedBy("property");
  }

  @Test
  void anonymousAccess() {
    spark.set(Map.of(PROVIDER, "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider"));
    assertSignedBy("");
  }

  @Test
  void aKeystoreWithKeysAndAnEncryptionKey() throws IOException {
    Map<String, String> keystore =
        Map.of(
            "hadoop.security.credential.provider.path",
            "localjceks://file" + directory.resolve("keys.jceks"));
    Configuration conf = new Configuration();
    keystore.forEach(conf::set);
    CredentialProvider stored = CredentialProviderFactory.getProviders(conf).get(0);
    stored.createCredentialEntry("fs.s3a.access.key", "stored".toCharArray());
    stored.createCredentialEntry("fs.s3a.secret.key", "dummy".toCharArray());
    stored.createCredentialEntry(
        "fs.s3a.encryption.key", "ZHVtbXlkdW1teWR1bW15ZHVtbXlkdW1teWR1bW15ZHU=".toCharArray());
    stored.flush();
    spark.set(keystore);
    spark.set(Map.of("fs.s3a.encryption.algorithm", "SSE-C"));

    assertSignedBy("stored");
    assertThat(sent)
        .filteredOn(request -> request.is("(PUT|GET|HEAD) [^?]*(\\.lance/data/|_versions/).+"))
        .isNotEmpty()
        .allMatch(
            request ->
                request
                    .header("x-amz-server-side-encryption-customer-key")
                    .orElse("")
                    .startsWith("ZHVtbXlk"));
  }

  @Test
  void aPayerAndAProxy() {
    URI proxy = URI.create(relay.endpoint());
    spark.set(
        Map.of(
            "fs.s3a.access.key",
            "plain",
            "fs.s3a.secret.key",
            "dummy",
            "fs.s3a.requester.pays.enabled",
            "true",
            "fs.s3a.endpoint",
            s3.endpoint(),
            "fs.s3a.proxy.host",
            proxy.getHost(),
            "fs.s3a.proxy.port",
            String.valueOf(proxy.getPort()),
            "fs.s3a.proxy.username",
            "me",
            "fs.s3a.proxy.password",
            "p@ss word"));

    assertSignedBy("plain");
    assertThat(sent)
        .filteredOn(request -> !request.header("user-agent").orElse("").contains("Hadoop"))
        .isNotEmpty()
        .allSatisfy(
            request -> {
              assertThat(request.header("proxy-authorization"))
                  .contains(
                      "Basic "
                          + Base64.getEncoder().encodeToString("me:p@ss word".getBytes(UTF_8)));
              assertThat(request.header("x-amz-request-payer")).contains("requester");
            });
  }

  /** Once this fails, fs.s3a.acl.default can be translated. */
  @Test
  void lanceCoreLeavesAnAclUnsigned() {
    spark.addCatalog("own", "s3://bucket/lake", relay.storageOptions());
    spark.set(Map.of("spark.lance.storage.headers.x-amz-acl", "private"));
    spark.sql("SHOW NAMESPACES IN own");
    assertThat(sent)
        .isNotEmpty()
        .allMatch(
            request ->
                request.header("x-amz-acl").isPresent()
                    && !request.header("authorization").orElseThrow().contains("x-amz-acl"));
  }

  @Test
  void aProviderThatFindsNothingIsNamed() {
    spark.set(Map.of(PROVIDER, OF_THE_SDK + "SystemPropertyCredentialsProvider"));
    assertThatThrownBy(() -> spark.sql("SELECT * FROM cat.t"))
        .hasMessageContainingAll(
            "s3://bucket", "SystemPropertyCredentialsProvider", PROVIDER, "Check its settings");
    assertThat(sent).isEmpty();
  }

  private void assertSignedBy(String key) {
    Subject table = Subject.create(spark);
    spark.session().sql(Edit.MERGE.on("cat", table));
    assertThat(table.state()).isEqualTo(Edit.MERGE.outcome());
    assertThat(sent).isNotEmpty().allMatch(request -> request.key().matches(key));
  }
}
