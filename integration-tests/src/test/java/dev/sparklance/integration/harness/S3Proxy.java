package dev.sparklance.integration.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An S3 server with one empty bucket, in its own JVM on loopback, for one test class. */
public final class S3Proxy implements BeforeAllCallback, AfterAllCallback {
  public static final String BUCKET = "bucket";
  public static final String ACCESS_KEY = "dummy-id";

  /** Holds no word for which Spark would hide a value by itself. */
  public static final String SECRET = "dummy-7c1f09e2";

  private static final InetAddress HOST = InetAddress.getLoopbackAddress();

  private final String authorization;
  private Path directory;
  private int port;
  private ChildProcess server;

  public S3Proxy() {
    this("aws-v2-or-v4");
  }

  private S3Proxy(String authorization) {
    this.authorization = authorization;
  }

  /** A server that checks no signature, so that a relay may change the requests. */
  public static S3Proxy trusting() {
    return new S3Proxy("none");
  }

  /** The options with which the connector reaches this server. */
  public Map<String, String> storageOptions() {
    return Map.of(
        "storage.aws_endpoint",
        endpoint(),
        "storage.aws_region",
        "us-east-1",
        "storage.aws_access_key_id",
        ACCESS_KEY,
        "storage.aws_secret_access_key",
        SECRET,
        "storage.allow_http",
        "true");
  }

  /** Stores an object, and returns its URI. */
  public String put(String key, String content) throws IOException {
    FileUtils.writeStringToFile(bucket().resolve(key).toFile(), content, UTF_8);
    return "s3://" + BUCKET + "/" + key;
  }

  /** The files in which the server keeps the objects under a key's directory. */
  public List<Path> objects(String prefix) throws IOException {
    Path root = bucket().resolve(prefix);
    if (!Files.exists(root)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    directory = Files.createTempDirectory("s3proxy-");
    Files.createDirectories(bucket());
    port = ChildProcess.freePort();
    server =
        ChildProcess.java(
            "s3proxy",
            List.of(
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-Dlogback.configurationFile="
                    + Project.file("integration-tests/runtimes/s3proxy/logback.xml"),
                "-cp",
                Project.runtimeJars("s3proxy") + File.separator + "*",
                "org.gaul.s3proxy.Main",
                "--properties",
                writeSettings().toString()));
    server.awaitListening(port);
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    if (server != null) {
      server.close();
    }
    FileUtils.deleteDirectory(directory.toFile());
  }

  int port() {
    return port;
  }

  public String endpoint() {
    return "http://" + HOST.getHostAddress() + ":" + port;
  }

  private Path bucket() {
    return directory.resolve("store").resolve(BUCKET);
  }

  private Path writeSettings() throws IOException {
    Properties settings = new Properties();
    settings.setProperty("s3proxy.endpoint", endpoint());
    settings.setProperty("s3proxy.authorization", authorization);
    settings.setProperty("s3proxy.identity", ACCESS_KEY);
    settings.setProperty("s3proxy.credential", SECRET);
    // It would refuse a session token.
    settings.setProperty("s3proxy.ignore-unknown-headers", "true");
    settings.setProperty("jclouds.provider", "filesystem-nio2");
    settings.setProperty("jclouds.filesystem.basedir", bucket().getParent().toString());
    settings.setProperty("jclouds.identity", "unused");
    settings.setProperty("jclouds.credential", "unused");
    Path file = directory.resolve("s3proxy.properties");
    try (Writer writer = Files.newBufferedWriter(file)) {
      settings.store(writer, null);
    }
    return file;
  }
}
