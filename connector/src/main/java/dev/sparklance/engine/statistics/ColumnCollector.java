package dev.sparklance.engine.statistics;

import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.ColumnStatistics;
import java.util.BitSet;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Finds one column's statistics in a file's batches. It reads Arrow's buffers directly, as it runs
 * on every value that is written.
 */
abstract class ColumnCollector {

  final int fieldId;
  long nulls;
  long rows;

  ColumnCollector(Field field) {
    fieldId = Fields.id(field);
  }

  /** {@code longestBound} is the number of bytes that are kept of a string. */
  static ColumnCollector of(Field field, int longestBound) {
    return switch (field.getType().getTypeID()) {
      case FloatingPoint -> new FloatCollector(field);
      case Utf8, LargeUtf8, Binary, LargeBinary, FixedSizeBinary ->
          new BytesCollector(field, longestBound);
      default -> new WholeNumberCollector(field);
    };
  }

  /** Takes the first {@code count} slots. */
  final void add(FieldData data, int count) {
    BitSet present = new BitSet(count);
    FieldData dictionary = data.dictionary();
    rows += count;
    if (dictionary != null) {
      addKeys(data, count, dictionary, present);
    } else if (data.nulls() == 0) {
      present.set(0, count);
    } else {
      present.or(
          BitSet.valueOf(data.buffers().get(0).nioBuffer(0, (count + 7) / Byte.SIZE))
              .get(0, count));
      nulls += count - present.cardinality();
    }
    FieldData values = dictionary == null ? data : dictionary;
    for (int from = present.nextSetBit(0), to; from >= 0; from = present.nextSetBit(to)) {
      to = present.nextClearBit(from);
      addValues(values, from, to);
    }
    endBatch();
  }

  /** Takes a run of slots, none of which is NULL. */
  abstract void addValues(FieldData data, int from, int to);

  /** The batch's buffers may be freed after this. */
  void endBatch() {}

  abstract ColumnStatistics finish();

  private void addKeys(FieldData keys, int count, FieldData dictionary, BitSet used) {
    int width = Widths.scalar(keys.type());
    long start = keys.buffers().get(1).memoryAddress();
    for (int slot = 0; slot < count; slot++) {
      int key = (int) WholeNumberCollector.unsigned(start + (long) slot * width, width);
      if (keys.isNull(slot) || dictionary.isNull(key)) {
        nulls++;
      } else {
        used.set(key);
      }
    }
  }
}
