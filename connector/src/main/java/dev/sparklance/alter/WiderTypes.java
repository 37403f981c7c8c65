package dev.sparklance.alter;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DecimalType$;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;

/** The changes of type that keep every stored value, and what it means. */
public final class WiderTypes {
  /** In each list, a type holds all values of those before it. */
  private static final List<List<DataType>> LADDERS =
      List.of(
          List.of(
              DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType),
          List.of(DataTypes.FloatType, DataTypes.DoubleType),
          List.of(DataTypes.DateType, DataTypes.TimestampNTZType));

  private WiderTypes() {}

  /** Whether {@code type} is {@code stored}, or holds all its values. */
  public static boolean holdsAll(DataType type, DataType stored) {
    return type.equals(stored) || of(stored, type).equals(Optional.of(type));
  }

  /** The type that a column must get for values of a wider kind, if there is one. */
  static Optional<DataType> of(DataType stored, DataType given) {
    return common(stored, given).filter(type -> !type.equals(stored));
  }

  private static Optional<DataType> common(DataType stored, DataType given) {
    if (stored instanceof NullType
        || LADDERS.stream()
            .anyMatch(
                ladder ->
                    ladder.contains(stored) && ladder.indexOf(stored) < ladder.indexOf(given))) {
      return Optional.of(given);
    }
    boolean isFloat = given.equals(DataTypes.FloatType) || given.equals(DataTypes.DoubleType);
    if (isFloat && stored instanceof IntegralType && !stored.equals(DataTypes.LongType)) {
      return Optional.of(DataTypes.DoubleType);
    }
    if (given instanceof DecimalType incoming
        && (stored instanceof IntegralType || stored instanceof DecimalType)) {
      DecimalType old =
          stored instanceof DecimalType decimal ? decimal : DecimalType$.MODULE$.forType(stored);
      int scale = Math.max(old.scale(), incoming.scale());
      int digits = Math.max(old.precision() - old.scale(), incoming.precision() - incoming.scale());
      if (digits + scale <= DecimalType.MAX_PRECISION()) {
        return Optional.of(new DecimalType(digits + scale, scale))
            .filter(type -> !type.equals(old))
            .map(DataType.class::cast);
      }
    }
    return Optional.empty();
  }
}
