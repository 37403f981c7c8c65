package dev.sparklance.write.column;

import dev.sparklance.schema.Fields;
import dev.sparklance.schema.MlVectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Lists of one length, from arrays or from MLlib's vectors. */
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
                target.source() instanceof ArrayType array
                    ? array.elementType()
                    : DataTypes.DoubleType,
                "element"));
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    if (target.source() instanceof StructType mlVector) {
      InternalRow vector = row.getStruct(ordinal, mlVector.size());
      requireLength(MlVectors.size(vector));
      items.writeAll(MlVectors.numbers(vector));
    } else {
      ArrayData vector = row.getArray(ordinal);
      requireLength(vector.numElements());
      items.writeAll(vector);
    }
  }

  private void requireLength(int length) {
    if (length != dimension) {
      throw target.refusal(
          "an array of length " + length, "give exactly %d values, or NULL".formatted(dimension));
    }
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
