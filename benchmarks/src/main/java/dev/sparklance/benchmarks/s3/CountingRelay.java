package dev.sparklance.benchmarks.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Passes connections on to an HTTP server, and counts the requests in them. */
final class CountingRelay implements AutoCloseable {
  /** A client waits for each reply before it asks again, so a request starts a read. */
  private static final Pattern REQUEST = Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /");

  private static final int BUFFER_BYTES = 1 << 18;

  private final ServerSocket listener;
  private final AtomicLong requests = new AtomicLong();

  CountingRelay(InetAddress host, int serverPort) throws IOException {
    listener = new ServerSocket(0, 0, host);
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(host, serverPort);
            inBackground(() -> copy(client, server, true));
            inBackground(() -> copy(server, client, false));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  long requests() {
    return requests.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private long copy(Socket from, Socket to, boolean counting) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    long copied = 0;
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int length = from.getInputStream().read(buffer);
          length > 0;
          length = from.getInputStream().read(buffer)) {
        if (counting
            && REQUEST
                .matcher(new String(buffer, 0, Math.min(length, 8), ISO_8859_1))
                .lookingAt()) {
          requests.incrementAndGet();
        }
        to.getOutputStream().write(buffer, 0, length);
        copied += length;
      }
    }
    return copied;
  }

  /** The work ends, quietly, when a socket is closed under it. */
  private static void inBackground(Callable<?> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }
}
