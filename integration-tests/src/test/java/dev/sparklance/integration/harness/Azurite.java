package dev.sparklance.integration.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Azure's blob service with one empty container, in Node on loopback, for one test class. */
public final class Azurite implements BeforeAllCallback, AfterAllCallback {
  public static final String ACCOUNT = "account";
  public static final String CONTAINER = "container";
  public static final String KEY =
      Base64.getEncoder().encodeToString("dummy-key-of-the-account".getBytes(UTF_8));

  private static final String PASSWORD = "dummy-password";
  private static final String SAS_VERSION = "2019-12-12";

  private final boolean secure;
  private int port;
  private ChildProcess server;

  /** Only a {@code secure} one, whose certificate nobody trusts, takes OAuth tokens. */
  public Azurite(boolean secure) {
    this.secure = secure;
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** The options with which the connector reaches this server. */
  public Map<String, String> storageOptions() {
    return Map.of(
        "storage.azure_storage_account_name",
        ACCOUNT,
        "storage.azure_storage_account_key",
        KEY,
        "storage.azure_storage_endpoint",
        endpoint(),
        secure ? "storage.allow_invalid_certificates" : "storage.allow_http",
        "true");
  }

  /** A shared access signature for the whole account. */
  public static String sas(Instant expiry) {
    String end = expiry.truncatedTo(ChronoUnit.SECONDS).toString();
    byte[] signature =
        new HmacUtils(HmacAlgorithms.HMAC_SHA_256, Base64.getDecoder().decode(KEY))
            .hmac(
                String.join("\n", ACCOUNT, "rwdlac", "b", "sco", "", end, "", "", SAS_VERSION, ""));
    return "sv=%s&ss=b&srt=sco&sp=rwdlac&se=%s&sig=%s"
        .formatted(
            SAS_VERSION,
            URLEncoder.encode(end, UTF_8),
            URLEncoder.encode(Base64.getEncoder().encodeToString(signature), UTF_8));
  }

  /** The reply of a token service. Azurite checks a token's claims, but no signature. */
  public static String token(Duration lifetime) {
    long now = Instant.now().getEpochSecond();
    String claims =
        "{\"aud\":\"https://storage.azure.com\",\"iss\":\"https://sts.windows.net/dummy/\",\"iat\":%d,\"nbf\":%1$d,\"exp\":%d}"
            .formatted(now - 1, now + lifetime.toSeconds() + 1);
    return "{\"access_token\":\"%s\",\"expires_in\":%d}"
        .formatted(
            Stream.of("{\"alg\":\"HS256\",\"typ\":\"JWT\"}", claims, "dummy")
                .map(
                    part ->
                        Base64.getUrlEncoder()
                            .withoutPadding()
                            .encodeToString(part.getBytes(UTF_8)))
                .collect(Collectors.joining(".")),
            lifetime.toSeconds());
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    port = ChildProcess.freePort();
    Path program =
        Npm.install("azurite", "azurite@3.33.0").resolve("node_modules/.bin/azurite-blob");
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "--blobHost",
                "127.0.0.1",
                "--blobPort",
                String.valueOf(port),
                "--inMemoryPersistence",
                "--skipApiVersionCheck",
                "--silent"));
    ProcessBuilder start =
        new ProcessBuilder(command).directory(Project.scratch("azurite").toFile());
    HttpClient.Builder client = HttpClient.newBuilder();
    if (secure) {
      Path certificate = Project.scratch("certificate").resolve("server.pfx");
      keytool(
          certificate,
          "-genkeypair",
          "-keyalg",
          "EC",
          "-dname",
          "CN=azurite",
          "-ext",
          "san=ip:127.0.0.1");
      command.addAll(
          List.of("--oauth", "basic", "--cert", certificate.toString(), "--pwd", PASSWORD));
      client.sslContext(trusting(certificate));
      // Azurite calls itself to check the source of a copy.
      Path exported = certificate.resolveSibling("server.pem");
      keytool(certificate, "-exportcert", "-rfc", "-file", exported.toString());
      start.environment().put("NODE_EXTRA_CA_CERTS", exported.toString());
    }
    start.environment().put("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY);
    server = ChildProcess.start("azurite", start);
    server.awaitListening(port);
    URI container =
        URI.create(
            "%s/%s?restype=container&%s"
                .formatted(endpoint(), CONTAINER, sas(Instant.now().plusSeconds(60))));
    HttpResponse<String> created =
        client
            .build()
            .send(
                HttpRequest.newBuilder(container).PUT(HttpRequest.BodyPublishers.noBody()).build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(created.statusCode()).as(created.body()).isEqualTo(201);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (server != null) {
      server.close();
    }
  }

  private String endpoint() {
    return "%s://%s/%s".formatted(secure ? "https" : "http", address(), ACCOUNT);
  }

  private static void keytool(Path keystore, String... arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                keystore.toString(),
                "-storepass",
                PASSWORD));
    command.addAll(List.of(arguments));
    ChildProcess.start("keytool", new ProcessBuilder(command)).awaitSuccess();
  }

  private static SSLContext trusting(Path certificate)
      throws IOException, GeneralSecurityException {
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(certificate.toFile(), PASSWORD.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }
}
