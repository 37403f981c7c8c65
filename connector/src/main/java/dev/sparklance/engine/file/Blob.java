package dev.sparklance.engine.file;

import java.io.Closeable;
import java.io.IOException;

/** The bytes of one blob, which are read only when asked for. */
public interface Blob extends Closeable {
  /** How much to read at once when copying a blob. */
  int PIECE_BYTES = 8 << 20;

  Blob EMPTY =
      new Blob() {
        @Override
        public long size() {
          return 0;
        }

        @Override
        public byte[] read(long position, int length) {
          return new byte[0];
        }

        @Override
        public void close() {}
      };

  long size();

  /** Reads a range that lies within the blob. */
  byte[] read(long position, int length) throws IOException;

  default int pieces() {
    return (int) ((size() + PIECE_BYTES - 1) / PIECE_BYTES);
  }

  default byte[] piece(int index) throws IOException {
    long position = (long) index * PIECE_BYTES;
    return read(position, (int) Math.min(PIECE_BYTES, size() - position));
  }
}
