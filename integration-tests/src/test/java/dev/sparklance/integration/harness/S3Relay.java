package dev.sparklance.integration.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands between a client and {@link S3Proxy}, where a test can hold, fail or lose any request. */
public final class S3Relay implements BeforeEachCallback, AfterEachCallback {
  private static final Logger LOG = LoggerFactory.getLogger(S3Relay.class);
  private static final InetAddress HOST = InetAddress.getLoopbackAddress();
  private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");

  private final S3Proxy store;
  private ServerSocket listener;
  private ExecutorService threads;
  private volatile Interceptor interceptor;

  /** Decides what the client receives. An empty reply breaks the connection. */
  public interface Interceptor {
    byte[] reply(Request request) throws Exception;
  }

  /** One HTTP request, which the store has not seen yet. */
  public final class Request {
    private final String head;
    private final byte[] body;

    private Request(Socket socket) throws IOException {
      InputStream client = new BufferedInputStream(socket.getInputStream());
      StringBuilder lines = new StringBuilder();
      while (lines.indexOf("\r\n\r\n", lines.length() - 4) < 0) {
        lines.append((char) new DataInputStream(client).readUnsignedByte());
      }
      head = lines.toString().strip();
      if (head.toLowerCase(Locale.ROOT).contains("\r\nexpect: 100-continue")) {
        socket.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(UTF_8));
      }
      Matcher length = LENGTH.matcher(head);
      body = client.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
    }

    /** Whether the method and the target, as in "PUT /bucket/key", match a regular expression. */
    public boolean is(String pattern) {
      return toString().matches(pattern);
    }

    /** A header's value, if the request has it. */
    public Optional<String> header(String name) {
      Matcher line = Pattern.compile("(?im)^" + Pattern.quote(name) + ": *(.*)").matcher(head);
      return line.find() ? Optional.of(line.group(1)) : Optional.empty();
    }

    /** The access key that signed it, or "" for none. */
    public String key() {
      return header("authorization")
          .map(value -> value.replaceFirst(".*Credential=([^/]*)/.*", "$1"))
          .orElse("");
    }

    /** Whether this gives a manifest its final name, which is the commit itself. */
    public boolean commits() {
      return is("PUT .*\\.manifest") && !is(".*/_spark_stats/.*");
    }

    /** Sends the request to the store, and returns the reply. */
    public byte[] forward() throws IOException {
      return send(head);
    }

    /**
     * Forwards without the headers that ask for encryption, an owner or a payer, which S3Proxy does
     * not have.
     */
    public byte[] forwardInClear() throws IOException {
      return send(
          head.replaceAll("(?i)\r\nx-amz-(server-side-encryption|acl|request-payer).*", ""));
    }

    private byte[] send(String head) throws IOException {
      try (Socket server = new Socket(HOST, store.port())) {
        server.setTcpNoDelay(true);
        server
            .getOutputStream()
            .write(
                (head.replaceAll("(?i)\r\n(expect|connection):.*", "")
                        + "\r\nConnection: close\r\n\r\n")
                    .getBytes(UTF_8));
        server.getOutputStream().write(body);
        return server.getInputStream().readAllBytes();
      }
    }

    /** An error that quotes the request's headers, as Amazon's do for a bad signature or token. */
    public byte[] error(int status) {
      String text = is("HEAD .*") ? "" : "<Error><Request>" + head + "</Request></Error>";
      return String.join(
              "\r\n",
              "HTTP/1.1 " + status + " Error",
              "Connection: close",
              "Content-Length: " + text.length(),
              "",
              text)
          .getBytes(UTF_8);
    }

    @Override
    public String toString() {
      return head.substring(0, head.indexOf(" HTTP/"));
    }
  }

  public S3Relay(S3Proxy store) {
    this.store = store;
  }

  /** The options with which the connector reaches the store through this relay. */
  public Map<String, String> storageOptions() {
    Map<String, String> options = new HashMap<>(store.storageOptions());
    options.put("storage.aws_endpoint", endpoint());
    return options;
  }

  public String endpoint() {
    return "http://" + HOST.getHostAddress() + ":" + listener.getLocalPort();
  }

  /**
   * The settings with which S3A and the connector reach the store through this relay, without an
   * identity.
   */
  public Map<String, String> hadoopSettings() {
    return Map.of(
        "fs.s3a.endpoint",
        endpoint(),
        "fs.s3a.endpoint.region",
        "us-east-1",
        "fs.s3a.path.style.access",
        "true");
  }

  public void intercept(Interceptor next) {
    interceptor = next;
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    interceptor = Request::forward;
    listener = new ServerSocket(0, 0, HOST);
    threads = Executors.newCachedThreadPool();
    threads.execute(this::acceptAll);
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void acceptAll() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException closed) {
      LOG.debug("The test has ended", closed);
    }
  }

  private void serve(Socket client) {
    try (client) {
      Request request = new Request(client);
      client.getOutputStream().write(interceptor.reply(request));
    } catch (Exception e) {
      LOG.debug("The client has gone", e);
    }
  }
}
