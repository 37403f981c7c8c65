package dev.sparklance.write.column;

import java.util.BitSet;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Booleans, as bits. */
final class BooleanWriter extends ColumnWriter {
  private final BitSet values = new BitSet();

  BooleanWriter(Target target) {
    super(target);
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    values.set(count(), row.getBoolean(ordinal));
  }

  @Override
  void writeFiller() {}

  @Override
  void drainValues() {
    target.batch().add(values, count());
    values.clear();
  }
}
