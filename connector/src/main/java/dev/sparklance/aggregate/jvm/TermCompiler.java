package dev.sparklance.aggregate.jvm;

import dev.sparklance.scan.decode.DecodingReader;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructType;

/**
 * Makes a {@link Term} of an expression in which Spark rounds no decimal, and computes with no
 * whole number.
 */
final class TermCompiler {
  private final StructType columns;

  TermCompiler(StructType columns) {
    this.columns = columns;
  }

  /** The expression's values in a type that holds them: its own, a wider one, or a double. */
  Term as(Expression expression, DataType type) {
    DataType from = expression.dataType();
    Term term = of(expression);
    if (type instanceof DoubleType && !(from instanceof DoubleType)) {
      return toDouble(term, from instanceof FloatType);
    }
    int digits = scaleOf(type) - scaleOf(from);
    return digits == 0 ? term : product(term, constant(BigInteger.TEN.pow(digits)));
  }

  private Term of(Expression expression) {
    DataType type = expression.dataType();
    if (expression instanceof Attribute column) {
      return column(
          columns.fieldIndex(column.name()),
          type instanceof DoubleType || type instanceof FloatType);
    } else if (expression instanceof Literal literal) {
      return literal.value() instanceof Decimal number
          ? constant(number.toJavaBigDecimal().setScale(scaleOf(type)).unscaledValue())
          : constant(Double.doubleToRawLongBits((Double) literal.value()), 0);
    } else if (expression instanceof Cast cast) {
      return as(cast.child(), type);
    }
    BinaryArithmetic both = (BinaryArithmetic) expression;
    if (both instanceof Multiply) {
      return type instanceof DoubleType
          ? doubleProduct(of(both.left()), of(both.right()))
          : product(of(both.left()), of(both.right()));
    }
    int sign = both instanceof Subtract ? -1 : 1;
    return type instanceof DoubleType
        ? doubleSum(of(both.left()), sign, of(both.right()))
        : sum(as(both.left(), type), sign, as(both.right(), type));
  }

  private static Term column(int ordinal, boolean floating) {
    return (columns, rows) -> {
      long[] values = columns[ordinal].numbers();
      long bits = 0;
      for (int i = 0; i < rows && !floating; i++) {
        bits |= values[i] ^ (values[i] >> 63);
      }
      return new Term.Result(values, bits + 1.0);
    };
  }

  private static Term constant(BigInteger value) {
    return constant(value.longValue(), value.abs().doubleValue());
  }

  private static Term constant(long value, double bound) {
    long[] values = buffer();
    Arrays.fill(values, value);
    return (columns, rows) -> new Term.Result(values, bound);
  }

  private static Term toDouble(Term term, boolean ofFloat) {
    long[] out = buffer();
    return (columns, rows) -> {
      long[] values = term.of(columns, rows).values();
      for (int i = 0; i < rows; i++) {
        out[i] =
            Double.doubleToRawLongBits(
                ofFloat ? (double) Float.intBitsToFloat((int) values[i]) : (double) values[i]);
      }
      return new Term.Result(out, 0);
    };
  }

  private static Term sum(Term left, int sign, Term right) {
    return combine(
        left,
        right,
        Double::sum,
        (first, second, out, rows) -> {
          for (int i = 0; i < rows; i++) {
            out[i] = first[i] + sign * second[i];
          }
        });
  }

  private static Term product(Term left, Term right) {
    return combine(
        left,
        right,
        (first, second) -> Math.max(1, first) * Math.max(1, second),
        (first, second, out, rows) -> {
          for (int i = 0; i < rows; i++) {
            out[i] = first[i] * second[i];
          }
        });
  }

  private static Term doubleSum(Term left, int sign, Term right) {
    return combine(
        left,
        right,
        (first, second) -> 0,
        (first, second, out, rows) -> {
          for (int i = 0; i < rows; i++) {
            out[i] =
                Double.doubleToRawLongBits(
                    Double.longBitsToDouble(first[i]) + sign * Double.longBitsToDouble(second[i]));
          }
        });
  }

  private static Term doubleProduct(Term left, Term right) {
    return combine(
        left,
        right,
        (first, second) -> 0,
        (first, second, out, rows) -> {
          for (int i = 0; i < rows; i++) {
            out[i] =
                Double.doubleToRawLongBits(
                    Double.longBitsToDouble(first[i]) * Double.longBitsToDouble(second[i]));
          }
        });
  }

  @FunctionalInterface
  private interface Loop {
    void run(long[] first, long[] second, long[] out, int rows);
  }

  private static Term combine(Term left, Term right, DoubleBinaryOperator bound, Loop loop) {
    long[] out = buffer();
    return (columns, rows) -> {
      Term.Result first = left.of(columns, rows);
      Term.Result second = right.of(columns, rows);
      loop.run(first.values(), second.values(), out, rows);
      return new Term.Result(out, bound.applyAsDouble(first.bound(), second.bound()));
    };
  }

  private static long[] buffer() {
    return new long[DecodingReader.BATCH_ROWS];
  }

  private static int scaleOf(DataType type) {
    return type instanceof DecimalType decimal ? decimal.scale() : 0;
  }
}
