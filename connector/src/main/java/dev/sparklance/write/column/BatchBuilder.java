package dev.sparklance.write.column;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.file.FilledBatch;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.FileFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;

/** What the column writers of one task share: memory, a byte count, and the batch being drained. */
final class BatchBuilder {
  final BufferAllocator allocator = Native.allocator();
  final FileSpec files;
  final FileFormat format;
  final BlobPack pack;

  /** The bytes in this batch that the number of rows alone does not account for. */
  long variableBytes;

  /** Why the last row has no room in this batch, and the error if it has none in any. */
  @Nullable Refusal overflow;

  private final List<OffHeapBuffer> owned = new ArrayList<>();
  private List<ArrowFieldNode> nodes = new ArrayList<>();
  private List<ArrowBuf> buffers = new ArrayList<>();
  private final Map<Long, ArrowRecordBatch> dictionaries = new HashMap<>();

  BatchBuilder(FileSpec files) {
    this.files = files;
    this.format = files.format();
    this.pack = new BlobPack(this);
  }

  OffHeapBuffer newBuffer() {
    OffHeapBuffer buffer = new OffHeapBuffer(allocator);
    owned.add(buffer);
    return buffer;
  }

  void addNode(int length, int nulls) {
    nodes.add(new ArrowFieldNode(length, nulls));
  }

  void add(OffHeapBuffer buffer) {
    buffers.add(buffer.take());
  }

  /** Adds the first {@code length} bits as a buffer. */
  void add(BitSet bits, int length) {
    byte[] bytes = Arrays.copyOf(bits.toByteArray(), (length + 7) / 8);
    ArrowBuf buffer = allocator.buffer(bytes.length);
    buffer.writeBytes(bytes);
    buffers.add(buffer);
  }

  /** Drains a dictionary's values, which travel beside the rows. */
  void addDictionary(long id, ColumnWriter values) {
    List<ArrowFieldNode> rowNodes = nodes;
    List<ArrowBuf> rowBuffers = buffers;
    nodes = new ArrayList<>();
    buffers = new ArrayList<>();
    int count = values.count();
    values.drain();
    dictionaries.put(id, takeBatch(count));
    nodes = rowNodes;
    buffers = rowBuffers;
  }

  FilledBatch finish(int rows) {
    FilledBatch batch = new FilledBatch(takeBatch(rows), Map.copyOf(dictionaries));
    overflow = null;
    dictionaries.clear();
    variableBytes = 0;
    return batch;
  }

  /** Frees whatever has not been handed over. */
  void release() {
    owned.forEach(this::add);
    finish(0).close();
  }

  private ArrowRecordBatch takeBatch(int rows) {
    ArrowRecordBatch batch = new ArrowRecordBatch(rows, List.copyOf(nodes), List.copyOf(buffers));
    buffers.forEach(ArrowBuf::close);
    nodes.clear();
    buffers.clear();
    return batch;
  }
}
