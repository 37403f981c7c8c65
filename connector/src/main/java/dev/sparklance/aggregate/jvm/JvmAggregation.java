package dev.sparklance.aggregate.jvm;

import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.filter.KeySet;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StringType;

/**
 * An aggregation that a task does on decoded columns, a batch at a time. It is one that Lance could
 * do too.
 */
public record JvmAggregation(List<Attribute> keys, List<Measure> measures) implements Serializable {
  /** {@code type} is that of the result. */
  public record Measure(Substrait.Operation operation, Expression argument, DataType type)
      implements Serializable {}

  /** Whether it takes all the measures. It cannot compare strings. */
  public boolean isPossible() {
    return measures.stream().noneMatch(measure -> measure.type() instanceof StringType);
  }

  /** A decoded number as Spark's value. */
  static Object valueOf(long number, DataType type) {
    if (type instanceof DecimalType decimal) {
      return Decimal.apply(number, decimal.precision(), decimal.scale());
    } else if (type instanceof DoubleType) {
      return Double.longBitsToDouble(number);
    } else if (type instanceof BooleanType) {
      return number != 0;
    }
    return KeySet.valueOf(number, type);
  }
}
