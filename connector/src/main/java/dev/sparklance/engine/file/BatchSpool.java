package dev.sparklance.engine.file;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sparklance.engine.Native;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.commons.io.IOUtils;

/**
 * Batches in a temporary file, to be gone through more than once. Arrow's own file format would
 * return decimals without the alignment that lance-core needs.
 */
final class BatchSpool implements AutoCloseable {
  private static final int ALIGNMENT = 16;

  private record Extent(long position, long bytes) {}

  private record Stored(int rows, List<ArrowFieldNode> nodes, List<Extent> buffers) {}

  private record Entry(Stored rows, Map<Long, Stored> dictionaries) {}

  private final FileChannel file;
  private final List<Entry> entries = new ArrayList<>();

  BatchSpool() throws IOException {
    file =
        FileChannel.open(Files.createTempFile("lance-batches", null), READ, WRITE, DELETE_ON_CLOSE);
  }

  void add(FilledBatch batch) throws IOException {
    Map<Long, Stored> dictionaries = new HashMap<>();
    for (Map.Entry<Long, ArrowRecordBatch> dictionary : batch.dictionaries().entrySet()) {
      dictionaries.put(dictionary.getKey(), store(dictionary.getValue()));
    }
    entries.add(new Entry(store(batch.rows()), dictionaries));
  }

  /** Copies of the batches, from the first, which the caller closes. */
  Supplier<Optional<FilledBatch>> replay() {
    Iterator<Entry> left = entries.iterator();
    return () -> left.hasNext() ? Optional.of(load(left.next())) : Optional.empty();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private Stored store(ArrowRecordBatch batch) throws IOException {
    List<Extent> extents = new ArrayList<>();
    for (ArrowBuf buffer : batch.getBuffers()) {
      long bytes = buffer.readableBytes();
      extents.add(new Extent(file.position(), bytes));
      for (long done = 0; done < bytes; ) {
        done += file.write(buffer.nioBuffer(done, Math.toIntExact(bytes - done)));
      }
    }
    return new Stored(batch.getLength(), batch.getNodes(), extents);
  }

  private FilledBatch load(Entry entry) {
    Map<Long, ArrowRecordBatch> dictionaries = new HashMap<>();
    entry.dictionaries().forEach((id, values) -> dictionaries.put(id, load(values)));
    return new FilledBatch(load(entry.rows()), dictionaries);
  }

  private ArrowRecordBatch load(Stored batch) {
    List<ArrowBuf> buffers = new ArrayList<>();
    try {
      for (Extent extent : batch.buffers()) {
        ArrowBuf memory = Native.allocator().buffer(extent.bytes() + ALIGNMENT);
        ArrowBuf aligned = memory.slice(-memory.memoryAddress() & (ALIGNMENT - 1), extent.bytes());
        buffers.add(aligned);
        IOUtils.readFully(
            file.position(extent.position()), aligned.nioBuffer(0, (int) extent.bytes()));
      }
      return new ArrowRecordBatch(batch.rows(), batch.nodes(), buffers);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
  }
}
