package dev.sparklance.write.column;

import dev.sparklance.schema.Fields;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;

/** Lists of any length. */
final class ListWriter extends ColumnWriter {
  private final OffsetWriter offsets;
  private final ColumnWriter items;
  private final long itemWidth;

  ListWriter(Target target) {
    super(target);
    Field item = Fields.item(target.field());
    offsets = new OffsetWriter(target);
    items =
        ColumnWriters.of(
            target.child(item, ((ArrayType) target.source()).elementType(), "element"));
    itemWidth = ColumnWriters.leastWidth(item);
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    ArrayData array = row.getArray(ordinal);
    items.writeAll(array);
    offsets.end(items.count());
    target.batch().variableBytes += itemWidth * array.numElements();
  }

  @Override
  void writeFiller() {
    offsets.end(items.count());
  }

  @Override
  void drainValues() {
    offsets.drain();
    items.drain();
  }
}
