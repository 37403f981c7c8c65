package dev.sparklance.engine.statistics;

import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.ColumnStatistics;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Floats of any width. A negative zero is the lesser of the two. */
final class FloatCollector extends ColumnCollector {

  private final int width;
  private double min = Double.POSITIVE_INFINITY;
  private double max = Double.NEGATIVE_INFINITY;
  private long nans;

  FloatCollector(Field field) {
    super(field);
    width = Widths.scalar(field.getType());
  }

  @Override
  void addValues(FieldData data, int from, int to) {
    long start = data.buffers().get(1).memoryAddress();
    double least = min;
    double most = max;
    for (int slot = from; slot < to; slot++) {
      double value = read(start + (long) slot * width);
      if (Double.isNaN(value)) {
        nans++;
      } else {
        least = Math.min(least, value);
        most = Math.max(most, value);
      }
    }
    min = least;
    max = most;
  }

  private double read(long address) {
    return switch (width) {
      case 2 -> Float16.toFloat(Platform.getShort(null, address));
      case 4 -> Platform.getFloat(null, address);
      default -> Platform.getDouble(null, address);
    };
  }

  @Override
  ColumnStatistics finish() {
    return new ColumnStatistics(fieldId, bytesOf(min), bytesOf(max), nulls, nans, true);
  }

  private byte @Nullable [] bytesOf(double bound) {
    return min <= max ? ByteBuffer.allocate(Double.BYTES).putDouble(bound).array() : null;
  }
}
