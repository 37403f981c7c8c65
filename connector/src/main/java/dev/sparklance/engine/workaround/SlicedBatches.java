package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Native;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.unsafe.Platform;

/**
 * Imports batches that lance-core has cut out of larger ones. It hands their booleans over with an
 * offset into the larger batch, which Arrow's importer ignores, and so shows those of other rows.
 */
public final class SlicedBatches {
  private static final Class<?> IMPORTER;
  private static final Field STREAM;
  private static final Method GET_NEXT;

  static {
    // Arrow has no public way to see a stream's arrays before it imports them.
    try {
      IMPORTER = Class.forName("org.apache.arrow.c.ArrowArrayStreamReader");
      STREAM = IMPORTER.getDeclaredField("ownedStream");
      STREAM.setAccessible(true);
      GET_NEXT = ArrowArrayStream.class.getDeclaredMethod("getNext", ArrowArray.class);
      GET_NEXT.setAccessible(true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This release of arrow-c-data is not supported", e);
    }
  }

  private SlicedBatches() {}

  /** Like the reader's own method. {@code owner} gets the buffers to close with the batch. */
  public static boolean loadNextBatch(ArrowReader reader, Consumer<AutoCloseable> owner)
      throws IOException, IllegalAccessException {
    if (!IMPORTER.isInstance(reader)) {
      return reader.loadNextBatch();
    }
    VectorSchemaRoot root = reader.getVectorSchemaRoot();
    root.clear();
    try (ArrowArray batch = ArrowArray.allocateNew(Native.allocator())) {
      GET_NEXT.invoke(STREAM.get(reader), batch);
      ArrowArray.Snapshot columns = batch.snapshot();
      if (columns.release == 0) {
        return false;
      }
      alignChildren(columns, root.getFieldVectors(), owner);
      Data.importIntoVectorSchemaRoot(Native.allocator(), batch, root, reader);
      return true;
    } catch (InvocationTargetException e) {
      throw ExceptionUtils.asRuntimeException(e.getCause());
    }
  }

  private static void alignChildren(
      ArrowArray.Snapshot parent, List<FieldVector> vectors, Consumer<AutoCloseable> owner) {
    for (int i = 0; i < parent.n_children; i++) {
      ArrowArray child = ArrowArray.wrap(Platform.getLong(null, parent.children + 8L * i));
      ArrowArray.Snapshot array = child.snapshot();
      if (array.offset != 0) {
        if (!(vectors.get(i) instanceof BitVector)) {
          throw new IllegalStateException("Lance gave an offset into " + vectors.get(i).getField());
        }
        for (int buffer = 0; buffer < array.n_buffers; buffer++) {
          replaceBits(array.buffers + 8L * buffer, array, owner);
        }
        array.offset = 0;
        child.save(array);
      }
      alignChildren(array, vectors.get(i).getChildrenFromFields(), owner);
    }
  }

  /** The bits are copied, since the batches that follow share the buffer. */
  private static void replaceBits(
      long pointer, ArrowArray.Snapshot array, Consumer<AutoCloseable> owner) {
    long address = Platform.getLong(null, pointer);
    if (address == 0) {
      return;
    }
    int first = (int) (array.offset % Byte.SIZE);
    int end = first + Math.toIntExact(array.length);
    byte[] source = new byte[(end + Byte.SIZE - 1) / Byte.SIZE];
    Platform.copyMemory(
        null,
        address + array.offset / Byte.SIZE,
        source,
        Platform.BYTE_ARRAY_OFFSET,
        source.length);
    ArrowBuf aligned = Native.allocator().buffer(source.length);
    owner.accept(aligned);
    aligned.setZero(0, aligned.capacity());
    aligned.setBytes(0, BitSet.valueOf(source).get(first, end).toByteArray());
    Platform.putLong(null, pointer, aligned.memoryAddress());
  }
}
