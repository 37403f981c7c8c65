package dev.sparklance.write.column;

import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.unsafe.Platform;

/** Records where each row's bytes or items end. */
final class OffsetWriter {
  private final OffHeapBuffer offsets;
  private final BatchBuilder batch;
  private final boolean large;

  OffsetWriter(Target target) {
    batch = target.batch();
    offsets = batch.newBuffer();
    ArrowType type = target.field().getType();
    large =
        type instanceof ArrowType.LargeList
            || type instanceof ArrowType.LargeUtf8
            || type instanceof ArrowType.LargeBinary;
  }

  void end(long offset) {
    if (offsets.size() == 0) {
      put(0);
    }
    put(offset);
  }

  void drain() {
    if (offsets.size() == 0) {
      put(0);
    }
    batch.add(offsets);
  }

  private void put(long offset) {
    if (large) {
      Platform.putLong(null, offsets.append(8), offset);
    } else {
      Platform.putInt(null, offsets.append(4), Math.toIntExact(offset));
    }
  }
}
