package dev.sparklance.write.column;

import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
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

  DictionaryWriter(Target target) {
    super(target, target.field().getDictionary().getIndexType().getBitWidth() / 8);
    encoding = target.field().getDictionary();
    Field plain = Fields.of(target.field().getName(), target.field().getType(), true);
    values = ColumnWriters.of(new Target(plain, target.source(), target.path(), target.batch()));
    capacity = Nesting.keyCapacity(target.field());
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    Object given = row.get(ordinal, target.source());
    Object value = given instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : given;
    Integer key = keysInBatch.get(value);
    if (key == null) {
      if (values.count() == capacity) {
        target.batch().overflow =
            target.refusal(
                "'" + given + "'",
                "its keys allow only %d distinct values in a row. Declare wider keys"
                    .formatted(capacity));
        put(0);
        return;
      }
      key = values.count();
      keysInBatch.put(value instanceof UTF8String text ? text.copy() : value, key);
      values.write(row, ordinal);
    }
    put(key);
  }

  @Override
  void drainValues() {
    super.drainValues();
    if (values.count() == 0) {
      // The key of a NULL or a filler must still point at something.
      values.writeFillers(1);
    }
    target.batch().addDictionary(encoding.getId(), values);
    keysInBatch.clear();
  }
}
