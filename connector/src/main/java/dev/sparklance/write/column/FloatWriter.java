package dev.sparklance.write.column;

import org.apache.arrow.memory.util.Float16;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.FloatType;

/** Floats of another width than Spark's. They are rounded, but never to infinity. */
final class FloatWriter extends FixedWidthWriter {
  FloatWriter(Target target) {
    super(target);
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    double value =
        target.source() instanceof FloatType ? row.getFloat(ordinal) : row.getDouble(ordinal);
    short half = width == 2 ? Float16.toFloat16((float) value) : 0;
    double stored = width == 2 ? Float16.toFloat(half) : width == 4 ? (float) value : value;
    if (Double.isInfinite(stored) && !Double.isInfinite(value)) {
      throw target.refusal(value, "it is out of range. Scale it down, or declare a wider type");
    }
    put(
        width == 2
            ? half
            : width == 4
                ? Float.floatToRawIntBits((float) value)
                : Double.doubleToRawLongBits(value));
  }
}
