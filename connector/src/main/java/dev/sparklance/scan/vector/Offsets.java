package dev.sparklance.scan.vector;

import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.unsafe.Platform;

/** Where each row's items start, in a column of strings, binaries or lists. */
final class Offsets {
  private final long address;
  private final boolean large;
  private final int fixedSize;

  Offsets(FieldVector vector) {
    ArrowType type = vector.getField().getType();
    fixedSize =
        type instanceof ArrowType.FixedSizeList list
            ? list.getListSize()
            : type instanceof ArrowType.FixedSizeBinary binary ? binary.getByteWidth() : -1;
    large =
        type instanceof ArrowType.LargeList
            || type instanceof ArrowType.LargeUtf8
            || type instanceof ArrowType.LargeBinary;
    address = fixedSize < 0 ? vector.getOffsetBuffer().memoryAddress() : 0;
  }

  long start(int row) {
    if (fixedSize >= 0) {
      return (long) fixedSize * row;
    }
    return large
        ? Platform.getLong(null, address + 8L * row)
        : Platform.getInt(null, address + 4L * row);
  }

  int length(int row) {
    return Math.toIntExact(start(row + 1) - start(row));
  }
}
