package dev.sparklance.schema;

import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.UserDefinedType;

/** MLlib's vectors, which rows hold as a struct. MLlib itself need not be on the class path. */
public final class MlVectors {
  public static final int KIND = 0;
  public static final int VALUES = 3;
  public static final byte DENSE = 1;
  private static final int SIZE = 1;
  private static final int INDICES = 2;
  private static final Set<String> TYPES =
      Set.of("org.apache.spark.ml.linalg.VectorUDT", "org.apache.spark.mllib.linalg.VectorUDT");

  private MlVectors() {}

  public static boolean is(DataType type) {
    return type instanceof UserDefinedType<?> && TYPES.contains(type.getClass().getName());
  }

  /** The type of the numbers of a vector or an array, and nothing for any other type. */
  public static Optional<ArrayType> asArray(DataType type) {
    if (is(type)) {
      return Optional.of(DataTypes.createArrayType(DataTypes.DoubleType, false));
    }
    return SparkTypes.physical(type) instanceof ArrayType array
        ? Optional.of(array)
        : Optional.empty();
  }

  public static int size(InternalRow vector) {
    return vector.getByte(KIND) == DENSE
        ? vector.getArray(VALUES).numElements()
        : vector.getInt(SIZE);
  }

  /** All numbers of a vector, with the zeros that a sparse one leaves out. */
  public static ArrayData numbers(InternalRow vector) {
    ArrayData values = vector.getArray(VALUES);
    if (vector.getByte(KIND) == DENSE) {
      return values;
    }
    double[] dense = new double[size(vector)];
    ArrayData indices = vector.getArray(INDICES);
    for (int i = 0; i < values.numElements(); i++) {
      dense[indices.getInt(i)] = values.getDouble(i);
    }
    return UnsafeArrayData.fromPrimitiveArray(dense);
  }
}
