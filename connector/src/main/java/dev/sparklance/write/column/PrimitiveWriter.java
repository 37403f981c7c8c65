package dev.sparklance.write.column;

import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.unsafe.Platform;

/** Values that Spark lays out as Arrow wants them. An embedding is one copy. */
final class PrimitiveWriter extends FixedWidthWriter {
  private final boolean floating;

  PrimitiveWriter(Target target) {
    super(target);
    floating = target.field().getType() instanceof ArrowType.FloatingPoint;
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    long address = data.append(width);
    if (width == 8) {
      Platform.putLong(
          null,
          address,
          floating ? Double.doubleToRawLongBits(row.getDouble(ordinal)) : row.getLong(ordinal));
    } else if (width == 4) {
      Platform.putInt(
          null,
          address,
          floating ? Float.floatToRawIntBits(row.getFloat(ordinal)) : row.getInt(ordinal));
    } else if (width == 2) {
      Platform.putShort(null, address, row.getShort(ordinal));
    } else {
      Platform.putByte(null, address, row.getByte(ordinal));
    }
  }

  /** An UnsafeRow keeps a float's bits as it does an integer's. */
  void writePresent(UnsafeRow row, int ordinal) {
    if (width == 8) {
      Platform.putLong(null, data.append(8), row.getLong(ordinal));
    } else if (width == 4) {
      Platform.putInt(null, data.append(4), row.getInt(ordinal));
    } else {
      writeValue(row, ordinal);
    }
    countWritten(1);
  }

  @Override
  void writeAll(ArrayData items) {
    int count = items.numElements();
    long bytes = (long) count * width;
    if (items instanceof UnsafeArrayData unsafe && !hasNull(unsafe)) {
      long values = unsafe.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(count);
      Platform.copyMemory(unsafe.getBaseObject(), values, null, data.append(bytes), bytes);
      countWritten(count);
    } else {
      super.writeAll(items);
    }
  }

  /** An unsafe array is its length, then a bit for each null, then its values. */
  private static boolean hasNull(UnsafeArrayData items) {
    int header = UnsafeArrayData.calculateHeaderPortionInBytes(items.numElements());
    for (int word = Long.BYTES; word < header; word += Long.BYTES) {
      if (Platform.getLong(items.getBaseObject(), items.getBaseOffset() + word) != 0) {
        return true;
      }
    }
    return false;
  }
}
