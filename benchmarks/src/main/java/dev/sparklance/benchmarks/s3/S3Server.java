package dev.sparklance.benchmarks.s3;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** S3Proxy in its own JVM on loopback, behind a relay that delays and counts requests. */
public final class S3Server implements AutoCloseable {
  public static final String ROOT = "s3a://bucket/tables";

  private static final String ACCESS_KEY = "dummy-access-key";
  private static final String SECRET = "dummy-secret";
  private static final InetAddress HOST = InetAddress.getLoopbackAddress();

  private final Process server;
  private final DelayingRelay relay;

  /** The system property {@code runtimes} names the integration tests' folder of that name. */
  public S3Server(Path directory) throws IOException, InterruptedException {
    Path runtimes = Path.of(System.getProperty("runtimes"));
    int port;
    try (ServerSocket free = new ServerSocket(0, 0, HOST)) {
      port = free.getLocalPort();
    }
    Files.createDirectories(directory.resolve("store/bucket"));
    Path settings =
        Files.writeString(
            directory.resolve("s3proxy.properties"),
            """
            s3proxy.endpoint=%s
            s3proxy.authorization=aws-v2-or-v4
            s3proxy.identity=%s
            s3proxy.credential=%s
            jclouds.provider=filesystem-nio2
            jclouds.filesystem.basedir=%s
            jclouds.identity=unused
            jclouds.credential=unused
            """
                .formatted(endpoint(port), ACCESS_KEY, SECRET, directory.resolve("store")));
    server =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-Dlogback.configurationFile=" + runtimes.resolve("s3proxy/logback.xml"),
                "-cp",
                runtimes.resolve("target/s3proxy/jars") + "/*",
                "org.gaul.s3proxy.Main",
                "--properties",
                settings.toString())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    awaitListening(port);
    relay = new DelayingRelay(HOST, port);
  }

  /** Hadoop's settings, which every format takes. */
  public Map<String, Object> sparkSettings() {
    return Map.of(
        "spark.hadoop.fs.s3a.endpoint",
        endpoint(relay.port()),
        "spark.hadoop.fs.s3a.endpoint.region",
        "us-east-1",
        "spark.hadoop.fs.s3a.path.style.access",
        true,
        "spark.hadoop.fs.s3a.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "spark.hadoop.fs.s3a.access.key",
        ACCESS_KEY,
        "spark.hadoop.fs.s3a.secret.key",
        SECRET);
  }

  public Traffic traffic() {
    return relay.traffic();
  }

  @Override
  public void close() throws IOException {
    server.destroy();
    relay.close();
  }

  private static String endpoint(int port) {
    return "http://" + HOST.getHostAddress() + ":" + port;
  }

  private void awaitListening(int port) throws IOException, InterruptedException {
    while (true) {
      try {
        new Socket(HOST, port).close();
        return;
      } catch (IOException notYet) {
        if (server.waitFor(100, java.util.concurrent.TimeUnit.MILLISECONDS)) {
          throw new IOException("S3Proxy ended before it listened", notYet);
        }
      }
    }
  }
}
