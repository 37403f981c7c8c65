package dev.sparklance.benchmarks.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/**
 * Passes connections on to an HTTP server with S3's delays, and counts their requests and bytes.
 */
final class DelayingRelay implements AutoCloseable {
  private static final long FIRST_BYTE_NANOS = 30_000_000;
  private static final double NANOS_PER_BYTE = 1e9 / 80e6;

  /** A client waits for each reply before it asks again, so a request starts a read. */
  private static final Pattern REQUEST = Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /");

  private static final int BUFFER_BYTES = 1 << 18;

  private final ServerSocketChannel listener;
  private final LongAdder requests = new LongAdder();
  private final LongAdder bytes = new LongAdder();

  DelayingRelay(InetAddress host, int serverPort) throws IOException {
    listener = ServerSocketChannel.open().bind(new InetSocketAddress(host, 0), 1024);
    inBackground(
        () -> {
          while (true) {
            SocketChannel client = listener.accept();
            SocketChannel server = SocketChannel.open(new InetSocketAddress(host, serverPort));
            Exchange exchange = new Exchange();
            inBackground(() -> copy(client, server, exchange::sending));
            inBackground(() -> copy(server, client, exchange::replying));
          }
        });
  }

  /** The request under way on one connection. The server's own time counts towards the delays. */
  private final class Exchange {
    private long start;
    private long passed;

    synchronized long sending(ByteBuffer data) {
      if (REQUEST
          .matcher(ISO_8859_1.decode(data.slice(0, Math.min(data.limit(), 8))))
          .lookingAt()) {
        requests.increment();
        start = System.nanoTime();
        passed = 0;
      }
      return due(data);
    }

    synchronized long replying(ByteBuffer data) {
      return due(data) + FIRST_BYTE_NANOS;
    }

    private long due(ByteBuffer data) {
      bytes.add(data.limit());
      passed += data.limit();
      return start + (long) (passed * NANOS_PER_BYTE);
    }
  }

  int port() {
    return listener.socket().getLocalPort();
  }

  Traffic traffic() {
    return new Traffic(requests.sum(), bytes.sum());
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  /** {@code due} says when some bytes may go on. */
  private static boolean copy(SocketChannel from, SocketChannel to, ToLongFunction<ByteBuffer> due)
      throws IOException, InterruptedException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
    try (from;
        to) {
      to.socket().setTcpNoDelay(true);
      while (from.read(buffer.clear()) > 0) {
        TimeUnit.NANOSECONDS.sleep(due.applyAsLong(buffer.flip()) - System.nanoTime());
        while (buffer.hasRemaining()) {
          to.write(buffer);
        }
      }
    }
    return true;
  }

  /** The work ends, quietly, when a socket is closed under it. */
  private static void inBackground(Callable<?> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }
}
