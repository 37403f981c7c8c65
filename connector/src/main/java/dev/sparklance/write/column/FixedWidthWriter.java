package dev.sparklance.write.column;

import dev.sparklance.schema.Widths;
import org.apache.spark.unsafe.Platform;

/** A field whose values all take the same number of bytes. */
abstract class FixedWidthWriter extends ColumnWriter {
  final OffHeapBuffer data;
  final int width;

  FixedWidthWriter(Target target) {
    this(target, Widths.scalar(target.field().getType()));
  }

  FixedWidthWriter(Target target, int width) {
    super(target);
    this.data = target.batch().newBuffer();
    this.width = width;
  }

  /** Stores the low bytes of a number. */
  final void put(long value) {
    long address = data.append(width);
    switch (width) {
      case 1 -> Platform.putByte(null, address, (byte) value);
      case 2 -> Platform.putShort(null, address, (short) value);
      case 4 -> Platform.putInt(null, address, (int) value);
      default -> Platform.putLong(null, address, value);
    }
  }

  @Override
  final void writeFiller() {
    data.appendZeros(width);
  }

  @Override
  void drainValues() {
    target.batch().add(data);
  }
}
