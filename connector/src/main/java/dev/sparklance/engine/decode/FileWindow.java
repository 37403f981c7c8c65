package dev.sparklance.engine.decode;

import dev.sparklance.engine.format.FileFooter;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a file that one column read last. A slice of them is valid until others are asked
 * for.
 */
final class FileWindow {
  private byte[] bytes = new byte[0];
  private @Nullable FileChannel file;
  private long start;
  private long end;

  /** How much to read at once, for a reader that will go on. */
  final int readAhead;

  FileWindow(int readAhead) {
    this.readAhead = readAhead;
  }

  void moveTo(FileChannel other) {
    file = other;
    start = 0;
    end = 0;
  }

  /**
   * The bytes from one position up to another. If it must read them, it reads on up to {@code
   * ahead}.
   */
  Slice get(long from, long to, long ahead) throws IOException {
    if (from < start || to > end) {
      int length = Math.toIntExact(Math.max(to, ahead) - from);
      bytes = length > bytes.length ? new byte[length + length / 8] : bytes;
      read(from, ByteBuffer.wrap(bytes, 0, length));
      start = from;
      end = from + length;
    }
    return new Slice(bytes, (int) (from - start), Math.toIntExact(to - from));
  }

  Slice get(FileFooter.Buffer buffer) throws IOException {
    return get(buffer.position(), buffer.end(), 0);
  }

  /** Fills another buffer, and leaves the window as it is. */
  void read(long position, ByteBuffer target) throws IOException {
    for (long at = position; target.hasRemaining(); ) {
      int read = Objects.requireNonNull(file).read(target, at);
      if (read < 0) {
        throw new EOFException("The file ends at byte " + at);
      }
      at += read;
    }
  }
}
