package dev.sparklance.write.column;

import dev.sparklance.schema.Fields;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;

/** Lists of one length. */
final class VectorWriter extends ColumnWriter {
  private final int dimension;
  private final ColumnWriter items;

  VectorWriter(Target target) {
    super(target);
    dimension = ((ArrowType.FixedSizeList) target.field().getType()).getListSize();
    items =
        ColumnWriters.of(
            target.child(
                Fields.item(target.field()),
                ((ArrayType) target.source()).elementType(),
                "element"));
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    ArrayData vector = row.getArray(ordinal);
    if (vector.numElements() != dimension) {
      throw target.refusal(
          "an array of length " + vector.numElements(),
          "give exactly %d values, or NULL".formatted(dimension));
    }
    items.writeAll(vector);
  }

  /** Zeros rather than nulls, which would make Lance store a validity bit for every item. */
  @Override
  void writeFiller() {
    items.writeFillers(dimension);
  }

  @Override
  void drainValues() {
    items.drain();
  }
}
