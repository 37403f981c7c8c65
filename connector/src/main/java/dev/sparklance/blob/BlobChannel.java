package dev.sparklance.blob;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.BlobBatch;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** One blob as a read-only, seekable stream. */
final class BlobChannel implements SeekableByteChannel {
  private final Batches row;
  private final BlobBatch blob;
  private long position;
  private boolean open = true;

  BlobChannel(Batches row, BlobBatch blob) {
    this.row = row;
    this.blob = blob;
  }

  byte[] range(long offset, long length) {
    return blob.read(0, offset, length);
  }

  @Override
  public synchronized int read(ByteBuffer into) throws ClosedChannelException {
    long left = size() - position;
    if (left <= 0) {
      return -1;
    }
    byte[] bytes = range(position, Math.min(left, into.remaining()));
    into.put(bytes);
    position += bytes.length;
    return bytes.length;
  }

  @Override
  public synchronized long position() {
    return position;
  }

  @Override
  public synchronized SeekableByteChannel position(long next) {
    if (next < 0) {
      throw new IllegalArgumentException("A position cannot be " + next);
    }
    position = next;
    return this;
  }

  @Override
  public synchronized long size() throws ClosedChannelException {
    if (!open) {
      throw new ClosedChannelException();
    }
    return blob.size(0);
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  @Override
  public synchronized boolean isOpen() {
    return open;
  }

  @Override
  public synchronized void close() {
    open = false;
    row.close();
  }
}
