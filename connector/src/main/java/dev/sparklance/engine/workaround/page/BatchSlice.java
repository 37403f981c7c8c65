package dev.sparklance.engine.workaround.page;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Cuts rows out of a batch, and makes Lance end some fields' pages after them. lance-core has no
 * call for that, but it ends a page once the arrays in it take enough memory. So such a field gets
 * that much in spare slots, which belong to no row, and which Lance neither reads nor stores.
 */
public final class BatchSlice {
  /** lance-core aborts the JVM on decimals that are not aligned to this. */
  private static final int ALIGNMENT = 16;

  private final BufferAllocator allocator;
  private final Set<FieldData> padded = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<ArrowFieldNode> nodes = new ArrayList<>();
  private final List<ArrowBuf> buffers = new ArrayList<>();
  private final List<ArrowBuf> allocated = new ArrayList<>();

  private BatchSlice(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  /** Takes {@code rows} rows of each column, from the one that {@code firstRow} gives for it. */
  public static ArrowRecordBatch of(
      List<FieldData> columns,
      IntUnaryOperator firstRow,
      int rows,
      List<FieldData> pageEnds,
      BufferAllocator allocator) {
    BatchSlice slice = new BatchSlice(allocator);
    pageEnds.forEach(field -> slice.padded.add(firstWithValues(field)));
    try {
      for (int column = 0; column < columns.size(); column++) {
        int from = firstRow.applyAsInt(column);
        slice.add(columns.get(column), from, from + rows);
      }
      return new ArrowRecordBatch(rows, slice.nodes, slice.buffers);
    } finally {
      slice.allocated.forEach(ArrowBuf::close);
    }
  }

  private static FieldData firstWithValues(FieldData field) {
    return field.children().isEmpty() ? field : firstWithValues(field.children().get(0));
  }

  private void add(FieldData data, int from, int to) {
    int spare =
        padded.contains(data) ? (int) (Page.FULL_BYTES * Byte.SIZE / data.bitsPerSlot()) + 1 : 0;
    int slots = to - from + spare;
    if (data.buffers().isEmpty()) {
      nodes.add(new ArrowFieldNode(slots, slots));
      return;
    }
    addValidity(data, from, to, slots);
    if (data.hasOffsets()) {
      addOffsets(data, from, to, slots);
    }
    if (!data.children().isEmpty()) {
      data.children().forEach(child -> add(child, data.childSlot(from), data.childSlot(to)));
    } else if (data.hasOffsets()) {
      buffers.add(
          data.buffers().get(2).slice(data.offset(from), data.offset(to) - data.offset(from)));
    } else if (data.type() instanceof ArrowType.Bool) {
      ArrowBuf bits = allocate(bytesOfBits(slots));
      copyBits(data.buffers().get(1), from, to, bits);
    } else {
      addFixedWidth(data, from, to, slots);
    }
  }

  private void addValidity(FieldData data, int from, int to, int slots) {
    if (from == to || (!data.isNull(from) && data.endOfRun(from, to) == to)) {
      nodes.add(new ArrowFieldNode(slots, 0));
      buffers.add(allocator.getEmpty());
      return;
    }
    ArrowBuf validity = allocate(bytesOfBits(slots));
    validity.setOne(0, validity.writerIndex());
    copyBits(data.buffers().get(0), from, to, validity);
    nodes.add(new ArrowFieldNode(slots, BitVectorHelper.getNullCount(validity, to - from)));
  }

  /** Of the spare offsets only the last is read, to learn where the values end. */
  private void addOffsets(FieldData data, int from, int to, int slots) {
    int width = data.offsetWidth();
    ArrowBuf offsets = allocate((slots + 1L) * width);
    for (int slot = from; slot <= to; slot++) {
      setOffset(offsets, width, slot - from, data.offset(slot) - data.offset(from));
    }
    setOffset(offsets, width, slots, data.offset(to) - data.offset(from));
  }

  private void addFixedWidth(FieldData data, int from, int to, int slots) {
    long width = data.bitsPerSlot() / Byte.SIZE;
    ArrowBuf values = data.buffers().get(1).slice(from * width, (to - from) * width);
    if (slots == to - from) {
      buffers.add(values);
    } else {
      allocate(slots * width).setBytes(0, values, 0, values.capacity());
    }
  }

  /** Arrow's helper for this has another name in each Spark. */
  private static int bytesOfBits(int bits) {
    return (bits + Byte.SIZE - 1) / Byte.SIZE;
  }

  private static void setOffset(ArrowBuf offsets, int width, long slot, long offset) {
    if (width == Long.BYTES) {
      offsets.setLong(slot * width, offset);
    } else {
      offsets.setInt(slot * width, (int) offset);
    }
  }

  private static void copyBits(ArrowBuf source, int from, int to, ArrowBuf target) {
    for (int i = from; i < to; i++) {
      BitVectorHelper.setValidityBit(target, i - from, FieldData.bit(source, i) ? 1 : 0);
    }
  }

  /** Adds a buffer whose contents are not set. */
  private ArrowBuf allocate(long bytes) {
    ArrowBuf memory = allocator.buffer(bytes + ALIGNMENT);
    allocated.add(memory);
    ArrowBuf aligned = memory.slice(-memory.memoryAddress() & (ALIGNMENT - 1), bytes);
    buffers.add(aligned);
    return aligned;
  }
}
