package dev.sparklance.scan.decode;

import dev.sparklance.engine.decode.ColumnDecoder;
import dev.sparklance.engine.decode.Values;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.KeySet;
import dev.sparklance.filter.Operator;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * Tests of the columns that decode to numbers. Each compares keys: whole numbers that are in
 * Spark's order of the values.
 */
final class NumberTests {
  @FunctionalInterface
  private interface Judge {
    void judge(long[] keys, int[] passes);
  }

  private NumberTests() {}

  /** {@code filter} compares a column with some values. */
  static RowTest of(Filter filter, DataType type, ColumnDecoder column) {
    Judge judge;
    if (filter instanceof Filter.Comparison test) {
      judge = compare(test.operator(), keyOf(test.literal(), type));
    } else if (filter instanceof Filter.In test) {
      judge =
          in(
              test.literals().stream().mapToLong(value -> keyOf(value, type)).toArray(),
              test.negated());
    } else {
      judge = among(((Filter.Among) filter).keys().get());
    }
    return rows -> {
      Values values = column.read(rows);
      Verdicts verdicts = new Verdicts(rows);
      judge.judge(keysOf(values, rows.count(), type), verdicts.passes);
      return verdicts.unlessNull(values).kept();
    };
  }

  static RowTest compare(
      Filter.ColumnComparison test, ColumnDecoder leftColumn, ColumnDecoder rightColumn) {
    Operator operator = test.operator();
    int[] byOrder =
        IntStream.rangeClosed(-1, 1).map(order -> operator.holds(order) ? 1 : 0).toArray();
    return rows -> {
      Values left = leftColumn.read(rows);
      Values right = rightColumn.read(rows);
      long[] leftKeys = keysOf(left, rows.count(), test.left().type());
      long[] rightKeys = keysOf(right, rows.count(), test.right().type());
      Verdicts verdicts = new Verdicts(rows);
      int[] passes = verdicts.passes;
      for (int i = 0; i < passes.length; i++) {
        passes[i] =
            byOrder[1 + isLess(rightKeys[i], leftKeys[i]) - isLess(leftKeys[i], rightKeys[i])];
      }
      return verdicts.unlessNull(left).unlessNull(right).kept();
    };
  }

  /** Each operator keeps the keys within some bounds, or those outside them. */
  private static Judge compare(Operator operator, long key) {
    boolean outside = !operator.holds(0);
    long least = operator.holds(-1) != outside ? Long.MIN_VALUE : key;
    long most = operator.holds(1) != outside ? Long.MAX_VALUE : key;
    int inside = outside ? 0 : 1;
    return (keys, passes) -> {
      for (int i = 0; i < passes.length; i++) {
        passes[i] = (isLess(keys[i], least) | isLess(most, keys[i])) ^ inside;
      }
    };
  }

  private static Judge in(long[] sorted, boolean negated) {
    KeySet set = KeySet.of(sorted);
    Judge among = among(set);
    int flip = negated ? 1 : 0;
    return (keys, passes) -> {
      among.judge(keys, passes);
      if (negated || !set.exact()) {
        for (int i = 0; i < passes.length; i++) {
          passes[i] = (passes[i] == 1 && Arrays.binarySearch(sorted, keys[i]) >= 0 ? 1 : 0) ^ flip;
        }
      }
    };
  }

  private static Judge among(KeySet set) {
    return (keys, passes) -> {
      for (int i = 0; i < passes.length; i++) {
        passes[i] = set.mayContain(keys[i]) ? 1 : 0;
      }
    };
  }

  /** 1 or 0, from the sign of the difference, put right where that overflows. */
  private static int isLess(long left, long right) {
    long difference = left - right;
    return (int) ((difference ^ ((left ^ right) & (difference ^ left))) >>> 63);
  }

  private static long keyOf(Object literal, DataType type) {
    if (literal instanceof Decimal decimal) {
      return decimal
          .toJavaBigDecimal()
          .movePointRight(((DecimalType) type).scale())
          .longValueExact();
    } else if (literal instanceof Boolean flag) {
      return flag ? 1 : 0;
    }
    Number number = (Number) literal;
    return type instanceof FloatType || type instanceof DoubleType
        ? keyOf(number.doubleValue())
        : number.longValue();
  }

  /** The two zeros have one key, and so have all NaNs, which is the greatest. */
  private static long keyOf(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ (bits >> 63 >>> 1);
  }

  private static long[] keysOf(Values values, int count, DataType type) {
    long[] numbers = values.numbers();
    boolean single = type instanceof FloatType;
    if (!single && !(type instanceof DoubleType)) {
      return numbers;
    }
    long[] keys = new long[count];
    for (int i = 0; i < count; i++) {
      keys[i] =
          keyOf(
              single
                  ? Float.intBitsToFloat((int) numbers[i])
                  : Double.longBitsToDouble(numbers[i]));
    }
    return keys;
  }
}
