package dev.sparklance.write.column;

import dev.sparklance.schema.Fields;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.unsafe.types.UTF8String;

/** A dictionary column. Each batch brings the values that it uses. */
final class DictionaryWriter extends FixedWidthWriter {
  private final DictionaryEncoding encoding;
  private final ColumnWriter values;
  private final long capacity;
  private final Map<Object, Integer> keysInBatch = new HashMap<>();

  /** A reader merges the dictionaries of many batches, so narrow keys must hold them all. */
  private final Set<Object> seen = new HashSet<>();

  /**
   * The writer chains those of one file, repeats included, and garbles the page if keys run out.
   */
  private long valuesInFile;

  DictionaryWriter(Target target) {
    super(target, target.field().getDictionary().getIndexType().getBitWidth() / 8);
    encoding = target.field().getDictionary();
    Field plain = Fields.of(target.field().getName(), target.field().getType(), true);
    values = ColumnWriters.of(new Target(plain, target.source(), target.path(), target.batch()));
    // One key is kept for the NULL that Lance adds to a dictionary.
    capacity =
        width > 2
            ? Long.MAX_VALUE
            : (1L << (8 * width - (encoding.getIndexType().getIsSigned() ? 1 : 0))) - 1;
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    Object given = row.get(ordinal, target.source());
    Object value = given instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : given;
    Integer key = keysInBatch.get(value);
    if (key == null) {
      Object kept = value instanceof UTF8String text ? text.copy() : value;
      if (width <= 2 && seen.add(kept) && seen.size() > capacity) {
        throw target.refusal(
            "'" + given + "'",
            "its keys allow only %d distinct values. Declare wider keys".formatted(capacity));
      }
      key = values.count();
      countValue(given);
      keysInBatch.put(kept, key);
      values.write(row, ordinal);
    }
    put(key);
  }

  private void countValue(Object value) {
    boolean firstBatch = layer.slots == 0;
    valuesInFile = firstBatch ? values.count() + 1 : valuesInFile + 1;
    if (valuesInFile > capacity) {
      throw target.refusal(
          "'" + value + "'",
          "its keys are too narrow for so many values in one file. Declare wider keys");
    }
    target.batch().wantsNewFile |= !firstBatch && valuesInFile > capacity / 2;
  }

  @Override
  void drainValues() {
    super.drainValues();
    if (values.count() == 0) {
      // The key of a NULL or a filler must still point at something.
      values.writeFillers(1);
      valuesInFile++;
    }
    target.batch().wantsNewFile |= valuesInFile > capacity / 2;
    target.batch().addDictionary(encoding.getId(), values);
    keysInBatch.clear();
  }
}
