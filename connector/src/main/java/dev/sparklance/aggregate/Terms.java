package dev.sparklance.aggregate;

import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.schema.DefaultTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.ColumnNames;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Translates the expressions for which Lance gives Spark's very result, or else fails. */
final class Terms {
  /** The most rows that Lance may add up at once. Its sums wrap around without a word. */
  static final int MAX_ROWS = 4 << 20;

  /** {@link #MAX_ROWS} values with this many digits overflow neither a BIGINT nor a DECIMAL(38). */
  private static final int LONG_DIGITS = 12;

  private static final int DECIMAL_DIGITS = 31;

  /** lance-core decodes messages that are nested 100 deep, and a step here takes up to five. */
  private static final int MAX_HEIGHT = 16;

  private final TableSchema schema;

  Terms(TableSchema schema) {
    this.schema = schema;
  }

  /** A column whose values are equal, and in order, for Lance as for Spark. */
  Optional<Substrait.Term> comparable(Expression expression) {
    return isFloating(expression.dataType()) ? Optional.empty() : column(expression);
  }

  /** A value for a sum of this type, which fails if it is large enough to overflow the sum. */
  Optional<Substrait.Term> summand(Expression expression, DataType sum) {
    DataType type = expression.dataType();
    Optional<Substrait.Term> value = value(expression);
    if (sum instanceof DoubleType) {
      return type instanceof DoubleType ? value : value.map(Substrait::toDouble);
    } else if (sum instanceof LongType) {
      return value
          .map(term -> type instanceof LongType ? Substrait.toDecimal(term, LONG_DIGITS, 0) : term)
          .map(Substrait::toLong);
    }
    return type instanceof DecimalType decimal
        ? value.flatMap(
            term ->
                decimal.precision() > DECIMAL_DIGITS ? bounded(term, decimal) : Optional.of(term))
        : Optional.empty();
  }

  Optional<Substrait.Term> value(Expression expression) {
    if (expression.height() > MAX_HEIGHT) {
      return Optional.empty();
    } else if (expression instanceof Literal literal) {
      return literal(literal);
    } else if (expression instanceof Cast cast) {
      return value(cast.child())
          .flatMap(term -> cast(term, cast.child().dataType(), cast.dataType()));
    } else if (expression instanceof Add add) {
      return arithmetic(Substrait.Operation.ADD, add);
    } else if (expression instanceof Subtract subtract) {
      return arithmetic(Substrait.Operation.SUBTRACT, subtract);
    } else if (expression instanceof Multiply multiply) {
      return arithmetic(Substrait.Operation.MULTIPLY, multiply);
    }
    return column(expression);
  }

  private Optional<Substrait.Term> column(Expression expression) {
    DataType type = expression.dataType();
    boolean scalar =
        type instanceof NumericType
            || type instanceof BooleanType
            || type instanceof DateType
            || type instanceof TimestampType
            || type instanceof TimestampNTZType
            || type.equals(DataTypes.StringType);
    if (!(expression instanceof Attribute column)
        || !scalar
        || !ColumnNames.isAddressable(column.name())) {
      return Optional.empty();
    }
    return schema
        .find(List.of(column.name()))
        .filter(field -> DefaultTypes.isStoredPlainly(field, type))
        .map(field -> Substrait.column(schema.fields().indexOf(field)));
  }

  private static Optional<Substrait.Term> literal(Literal literal) {
    if (literal.value() instanceof Double number) {
      return Optional.of(Substrait.literal(number));
    }
    return literal.value() instanceof Decimal number
            && literal.dataType() instanceof DecimalType type
            && type.scale() >= 0
        ? Optional.of(
            Substrait.literal(
                number.toJavaBigDecimal().setScale(type.scale()).unscaledValue(),
                type.precision(),
                type.scale()))
        : Optional.empty();
  }

  private static Optional<Substrait.Term> cast(Substrait.Term value, DataType from, DataType to) {
    if (to instanceof DoubleType && from instanceof NumericType && !(from instanceof DecimalType)) {
      return Optional.of(Substrait.toDouble(value));
    }
    return to instanceof DecimalType decimal && decimal.isWiderThan(from)
        ? Optional.of(Substrait.toDecimal(value, decimal.precision(), decimal.scale()))
        : Optional.empty();
  }

  /**
   * Integers are left out, since Lance lets them wrap around. So is a decimal that Spark rounds.
   */
  private Optional<Substrait.Term> arithmetic(
      Substrait.Operation operator, BinaryArithmetic expression) {
    Optional<Substrait.Term> result =
        value(expression.left())
            .flatMap(
                left ->
                    value(expression.right())
                        .map(right -> Substrait.compute(operator, left, right)));
    if (expression.dataType() instanceof DecimalType type
        && expression.left().dataType() instanceof DecimalType left
        && expression.right().dataType() instanceof DecimalType right) {
      int exactScale =
          operator == Substrait.Operation.MULTIPLY
              ? left.scale() + right.scale()
              : Math.max(left.scale(), right.scale());
      boolean mayOverflow = type.precision() == DecimalType.MAX_PRECISION();
      return result
          .filter(unused -> type.scale() == exactScale)
          .flatMap(term -> mayOverflow ? bounded(term, type) : Optional.of(term));
    }
    return result.filter(unused -> expression.dataType() instanceof DoubleType);
  }

  private static Optional<Substrait.Term> bounded(Substrait.Term value, DecimalType type) {
    return type.scale() > DECIMAL_DIGITS
        ? Optional.empty()
        : Optional.of(Substrait.toDecimal(value, DECIMAL_DIGITS, type.scale()));
  }

  private static boolean isFloating(DataType type) {
    return type instanceof FloatType || type instanceof DoubleType;
  }
}
