package dev.sparklance.scan.vector;

import dev.sparklance.schema.MlVectors;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Presents a vector of floats as the struct in which MLlib keeps a dense one. */
final class MlVectorColumn extends OffHeapColumn {
  private final ColumnVector kind =
      new OffHeapColumn(DataTypes.ByteType) {
        @Override
        public byte getByte(int row) {
          return MlVectors.DENSE;
        }
      };
  private final ColumnVector absent =
      new OffHeapColumn(DataTypes.NullType) {
        @Override
        public boolean isNullAt(int row) {
          return true;
        }
      };
  private final ColumnVector values;

  MlVectorColumn(DataType type, FieldVector vector) {
    super(type, vector);
    FieldVector items = vector.getChildrenFromFields().get(0);
    FloatingPointVector numbers = (FloatingPointVector) items;
    values =
        new ListColumn(
            DataTypes.createArrayType(DataTypes.DoubleType, false),
            vector,
            new OffHeapColumn(DataTypes.DoubleType) {
              @Override
              public double getDouble(int item) {
                // Another client may store a NULL among the numbers, and MLlib has no place for it.
                return items.isNull(item) ? Double.NaN : numbers.getValueAsDouble(item);
              }
            });
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return ordinal == MlVectors.VALUES ? values : ordinal == MlVectors.KIND ? kind : absent;
  }
}
