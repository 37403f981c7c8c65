package dev.sparklance.write.column;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.spark.storage.StorageUtils;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** A growing piece of Arrow memory that is filled by address, and handed over once per batch. */
final class OffHeapBuffer {
  private static final long FIRST_CAPACITY = 256;

  /** lance-core aborts the JVM on decimals that are not aligned to this. */
  private static final int ALIGNMENT = 16;

  /** A larger buffer holds one huge value, and is backed by a file rather than by memory. */
  private static final long MAX_BYTES_IN_MEMORY = 64 << 20;

  static final long MAX_BYTES = Integer.MAX_VALUE;

  private final BufferAllocator allocator;
  private @Nullable ArrowBuf memory;
  private long start;
  private long next;
  private long end;
  private long lastSize;

  OffHeapBuffer(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  /** Adds room for this many bytes, and returns its address. */
  long append(long bytes) {
    return append(bytes, 0);
  }

  /** Like {@link #append(long)}, with {@code slack} more bytes after them for scratch. */
  long append(long bytes, long slack) {
    if (next + bytes + slack > end) {
      grow(bytes + slack);
    }
    long address = next;
    next += bytes;
    return address;
  }

  void appendZeros(long bytes) {
    Platform.setMemory(append(bytes), (byte) 0, bytes);
  }

  long size() {
    return next - start;
  }

  /** Gives up the bytes so far. The caller releases them. */
  ArrowBuf take() {
    ArrowBuf taken =
        memory == null
            ? allocator.getEmpty()
            : memory.slice(start - memory.memoryAddress(), size());
    lastSize = size() == 0 ? lastSize : Math.min(size(), RowBuffer.STORE_BATCH_BYTES);
    memory = null;
    start = 0;
    next = 0;
    end = 0;
    return taken;
  }

  private void grow(long bytes) {
    long size = size();
    long wanted = Math.max(Math.max(FIRST_CAPACITY, lastSize), size + Math.max(size, bytes));
    ArrowBuf larger =
        wanted > MAX_BYTES_IN_MEMORY
            ? mapped(Math.max(size + bytes, Math.min(wanted, MAX_BYTES)))
            : allocator.buffer(wanted);
    if (larger.memoryAddress() % ALIGNMENT != 0) {
      larger.close();
      larger = allocator.buffer(wanted + ALIGNMENT);
    }
    long aligned = (larger.memoryAddress() + ALIGNMENT - 1) & -ALIGNMENT;
    Platform.copyMemory(null, start, null, aligned, size);
    if (memory != null) {
      memory.close();
    }
    memory = larger;
    start = aligned;
    next = aligned + size;
    end = larger.memoryAddress() + larger.capacity();
  }

  private ArrowBuf mapped(long bytes) {
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile("lance-value", null),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      MappedByteBuffer map = file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
      return allocator.wrapForeignAllocation(
          new ForeignAllocation(bytes, MemoryUtil.getByteBufferAddress(map)) {
            @Override
            protected void release0() {
              StorageUtils.dispose(map);
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
