package dev.sparklance.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.S3Relay.Request;
import dev.sparklance.integration.harness.SparkHome;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A job's own keys, endpoint and encryption, in a JVM whose environment names others. */
class StoreIdentityIT {
  private static final String OF_THE_TABLES = "\\w+ /" + S3Proxy.BUCKET + "\\b.*";
  private static final String TOKEN = "x-amz-security-token";

  @RegisterExtension static final S3Proxy s3 = S3Proxy.trusting();
  @RegisterExtension final S3Relay jobs = new S3Relay(s3);
  @RegisterExtension final S3Relay environments = new S3Relay(s3);

  private final Queue<Request> toJobs = new ConcurrentLinkedQueue<>();
  private final Queue<Request> toEnvironments = new ConcurrentLinkedQueue<>();

  @TempDir Path directory;

  @Test
  void everyRequestFollowsTheJob() throws Exception {
    jobs.intercept(
        request -> {
          toJobs.add(request);
          if (request.is("\\w+ /films/one")) {
            return film(request);
          }
          return request.is(OF_THE_TABLES) ? request.forwardInClear() : request.error(403);
        });
    environments.intercept(
        request -> {
          toEnvironments.add(request);
          return request.error(403);
        });

    String printed =
        SparkHome.DEFAULT
            .submit(
                SparkHome.withBundle(List.of()),
                variables(),
                Project.testClasses(),
                ReachEveryStore.class.getName(),
                List.of(jobs.endpoint(), directory.toString()))
            .awaitSuccess();

    assertThat(printed.lines())
        .containsExactly("-45", "3", "6", "a film", "a film", "denied", "denied", "denied");
    assertSigned(sent(OF_THE_TABLES), S3Proxy.ACCESS_KEY);
    assertSigned(sent("\\w+ /films/.*"), ReachEveryStore.BLOB_KEY_ID);
    for (String kind :
        List.of("/data/", "_indices", "_deletions", "_versions", "_refs", "__manifest")) {
      assertThat(sent("PUT .*" + kind + ".*")).as(kind).isNotEmpty();
    }
    assertThat(sent("PUT .*"))
        .allSatisfy(
            put -> {
              assertThat(put.header("x-amz-server-side-encryption")).contains("aws:kms");
              assertThat(put.header("x-amz-server-side-encryption-aws-kms-key-id"))
                  .contains(ReachEveryStore.KMS_KEY);
            });
    assertThat(sent("\\w+ /azure/.*"))
        .isNotEmpty()
        .allMatch(
            request -> request.is(".*sig=mine.*") && request.header("authorization").isEmpty());
    assertThat(sent("\\w+ /google.*"))
        .isNotEmpty()
        .noneMatch(request -> request.header("authorization").orElse("").contains("env-token"));

    // A table for which the job has no settings still gets all of the environment's.
    assertThat(toEnvironments)
        .isNotEmpty()
        .allSatisfy(
            request -> {
              assertThat(request.toString()).contains("of_the_environment");
              assertThat(request.header("authorization").orElseThrow()).contains("=env-id/");
              assertThat(request.header(TOKEN)).contains("env-token");
            });
  }

  private Map<String, String> variables() {
    String endpoint = environments.endpoint();
    return Map.ofEntries(
        entry("AWS_ACCESS_KEY_ID", "env-id"),
        entry("AWS_SECRET_ACCESS_KEY", "env-secret"),
        entry("AWS_SESSION_TOKEN", "env-token"),
        entry("AWS_REGION", "eu-north-1"),
        entry("AWS_ENDPOINT", endpoint),
        entry("AWS_ENDPOINT_URL", endpoint),
        entry("AWS_ENDPOINT_URL_S3", endpoint),
        entry("AWS_ALLOW_HTTP", "true"),
        entry("AWS_SERVER_SIDE_ENCRYPTION", "AES256"),
        entry("AWS_SSE_KMS_KEY_ID", "env-kms-key"),
        entry("AZURE_STORAGE_ACCOUNT_NAME", "theirs"),
        entry("AZURE_STORAGE_ACCESS_KEY", "ZHVtbXk="),
        entry("AZURE_STORAGE_TOKEN", "env-token"),
        entry("AZURE_STORAGE_ENDPOINT", endpoint),
        entry("GOOGLE_STORAGE_TOKEN", "env-token"),
        entry("GOOGLE_BASE_URL", endpoint));
  }

  private List<Request> sent(String pattern) {
    return toJobs.stream().filter(request -> request.is(pattern)).toList();
  }

  private static void assertSigned(List<Request> requests, String key) {
    assertThat(requests)
        .isNotEmpty()
        .allSatisfy(
            request -> {
              assertThat(request.header("authorization").orElseThrow())
                  .contains("=" + key + "/", "/us-east-1/");
              assertThat(request.header(TOKEN)).isEmpty();
            });
  }

  /** The one object of a bucket that has a key of its own, which S3Proxy cannot give it. */
  private static byte[] film(Request request) {
    return String.join(
            "\r\n",
            request.header("range").isPresent()
                ? "HTTP/1.1 206 Partial Content"
                : "HTTP/1.1 200 OK",
            "Connection: close",
            "Content-Length: 6",
            "Content-Range: bytes 0-5/6",
            "",
            request.is("HEAD .*") ? "" : "a film")
        .getBytes(UTF_8);
  }
}
