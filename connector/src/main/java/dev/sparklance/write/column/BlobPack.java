package dev.sparklance.write.column;

import dev.sparklance.engine.workaround.BlobLayout;
import java.util.BitSet;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** The payloads of a batch's blobs, end to end. See {@link BlobLayout}. */
final class BlobPack {
  private final BatchBuilder batch;
  private final OffHeapBuffer payloads;
  private final OffHeapBuffer offsets;
  private long drained;

  BlobPack(BatchBuilder batch) {
    this.batch = batch;
    payloads = batch.newBuffer();
    offsets = batch.newBuffer();
  }

  /** Where among the batch's payloads the next byte will be. */
  long position() {
    return payloads.size();
  }

  /** The size of the file's pack, with this batch. */
  long bytesInFile() {
    return drained + payloads.size();
  }

  void reserve(long bytes) {
    payloads.append(0, bytes);
  }

  void add(UTF8String bytes) {
    bytes.writeToMemory(null, payloads.append(bytes.numBytes()));
    batch.variableBytes += bytes.numBytes();
  }

  void startFile() {
    drained = 0;
  }

  /** Adds the extra column: a struct whose first row has the payloads as its data, and no URIs. */
  void drain(int rows) {
    BitSet hasData = new BitSet();
    if (payloads.size() > 0) {
      hasData.set(0);
      payloads.appendZeros(Math.max(0, BlobLayout.LEAST_PACKED_BYTES - payloads.size()));
    }
    drained += payloads.size();
    batch.addNode(rows, 0);
    batch.add(new BitSet(), 0);

    batch.addNode(rows, rows - hasData.cardinality());
    batch.add(hasData, rows);
    for (int row = 0; row <= rows; row++) {
      Platform.putLong(null, offsets.append(Long.BYTES), row == 0 ? 0 : payloads.size());
    }
    batch.add(offsets);
    batch.add(payloads);

    batch.addNode(rows, rows);
    batch.add(new BitSet(), rows);
    offsets.appendZeros(Integer.BYTES * (rows + 1L));
    batch.add(offsets);
    batch.add(payloads);
  }
}
