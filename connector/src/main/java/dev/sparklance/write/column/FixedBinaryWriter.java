package dev.sparklance.write.column;

import java.util.HexFormat;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.unsafe.Platform;

/** Binaries of one length. */
final class FixedBinaryWriter extends FixedWidthWriter {
  FixedBinaryWriter(Target target) {
    super(target);
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    byte[] value = row.getBinary(ordinal);
    if (value.length != width) {
      throw target.refusal(
          "X'" + HexFormat.of().formatHex(value) + "'",
          "it has %d bytes. Give exactly %d".formatted(value.length, width));
    }
    Platform.copyMemory(value, Platform.BYTE_ARRAY_OFFSET, null, data.append(width), width);
  }
}
