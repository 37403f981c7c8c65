package dev.sparklance.filter.sql;

import dev.sparklance.filter.Operator;
import dev.sparklance.schema.Ticks;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.Decimal;

/**
 * A column that stores a whole number of some unit: integers, decimals, dates and timestamps. Lance
 * would truncate or overflow a literal in another unit, so it is converted here.
 */
final class CountedColumnSql extends ColumnSql {
  /** The stored counts that Spark sees as one value. It is empty if the value falls between two. */
  private record Range(BigInteger low, BigInteger high) {
    static Range of(BigInteger count) {
      return new Range(count, count);
    }
  }

  private final Range stored;
  private final boolean truncatesNanos;
  private final Function<Object, Range> counts;
  private final Function<BigInteger, String> literal;

  private CountedColumnSql(
      String name,
      boolean truncatesNanos,
      Range stored,
      Function<Object, Range> counts,
      Function<BigInteger, String> literal) {
    super(name);
    this.stored = stored;
    this.truncatesNanos = truncatesNanos;
    this.counts = counts;
    this.literal = literal;
  }

  static Optional<ColumnSql> of(String name, ArrowType arrow, boolean truncatesNanos) {
    Function<Object, Range> same = value -> Range.of(count(value));
    if (arrow instanceof ArrowType.Int integer) {
      return Optional.of(
          new CountedColumnSql(
              name,
              false,
              range(integer.getBitWidth(), integer.getIsSigned()),
              same,
              CountedColumnSql::integer));
    }
    if (arrow instanceof ArrowType.Date date && date.getUnit() == DateUnit.DAY) {
      return Optional.of(
          new CountedColumnSql(
              name, false, range(32, true), same, days -> "CAST(" + days + " AS DATE)"));
    }
    if (arrow instanceof ArrowType.Decimal decimal
        && decimal.getBitWidth() == 128
        && decimal.getScale() >= 0) {
      int scale = decimal.getScale();
      return Optional.of(
          new CountedColumnSql(
              name,
              false,
              range(128, true),
              value ->
                  Range.of(((Decimal) value).toJavaBigDecimal().setScale(scale).unscaledValue()),
              units ->
                  "CAST('%s' AS DECIMAL(%s, %s))"
                      .formatted(
                          new BigDecimal(units, scale).toPlainString(),
                          decimal.getPrecision(),
                          scale)));
    }
    if (arrow instanceof ArrowType.Timestamp timestamp
        && String.valueOf(timestamp.getTimezone()).matches("[\\w/+-]+")) {
      String unit = StringUtils.capitalize(timestamp.getUnit().name().toLowerCase(Locale.ROOT));
      String zone =
          timestamp.getTimezone() == null ? "None" : "Some(\"" + timestamp.getTimezone() + "\")";
      return Optional.of(
          new CountedColumnSql(
              name,
              truncatesNanos && Ticks.nanosPerTick(arrow) == 1,
              range(64, true),
              value -> ticks((Long) value, Ticks.nanosPerTick(arrow), truncatesNanos),
              ticks ->
                  "arrow_cast(%s, 'Timestamp(%s, %s)')".formatted(integer(ticks), unit, zone)));
    }
    return Optional.empty();
  }

  @Override
  SqlText compare(Operator operator, Object value) {
    Range range = counts.apply(value);
    boolean single = range.low().equals(range.high()) && isStorable(range.low());
    if (single) {
      return is(operator, literal.apply(range.low()));
    }
    return switch (operator) {
      case EQUAL -> SqlText.allOf(List.of(atLeast(range.low()), atMost(range.high())));
      case NOT_EQUAL ->
          SqlText.anyOf(List.of(compare(Operator.LESS, value), compare(Operator.GREATER, value)));
      case LESS -> atMost(range.low().subtract(BigInteger.ONE));
      case AT_MOST -> atMost(range.high());
      case GREATER -> atLeast(range.high().add(BigInteger.ONE));
      default -> atLeast(range.low());
    };
  }

  @Override
  public boolean comparesWithColumns() {
    return true;
  }

  /** With truncated nanoseconds, one of Spark's values stands for a range of stored ones. */
  @Override
  public boolean takesList(boolean negated) {
    return !truncatesNanos;
  }

  @Override
  SqlText in(List<Object> values, boolean negated) {
    List<String> literals = new ArrayList<>();
    for (Object value : values) {
      Range range = counts.apply(value);

      if (range.low().equals(range.high()) && isStorable(range.low())) {
        literals.add(literal.apply(range.low()));
      }
    }
    return inList(literals, negated);
  }

  private SqlText atLeast(BigInteger count) {
    return isStorable(count)
        ? is(Operator.AT_LEAST, literal.apply(count))
        : count.signum() < 0 ? isNull(true) : never();
  }

  private SqlText atMost(BigInteger count) {
    return isStorable(count)
        ? is(Operator.AT_MOST, literal.apply(count))
        : count.signum() > 0 ? isNull(true) : never();
  }

  private boolean isStorable(BigInteger count) {
    return count.compareTo(stored.low()) >= 0 && count.compareTo(stored.high()) <= 0;
  }

  private static Range ticks(long micros, long nanosPerTick, boolean truncatesNanos) {
    BigDecimal nanos = BigDecimal.valueOf(micros).movePointRight(3);
    BigDecimal lastNano = truncatesNanos ? nanos.add(BigDecimal.valueOf(999)) : nanos;
    BigDecimal tick = BigDecimal.valueOf(nanosPerTick);
    return new Range(
        nanos.divide(tick, 0, RoundingMode.CEILING).toBigInteger(),
        lastNano.divide(tick, 0, RoundingMode.FLOOR).toBigInteger());
  }

  private static Range range(int bits, boolean signed) {
    BigInteger size = BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits);
    return new Range(signed ? size.negate() : BigInteger.ZERO, size.subtract(BigInteger.ONE));
  }

  private static BigInteger count(Object value) {
    return value instanceof Decimal decimal
        ? decimal.toJavaBigInteger()
        : BigInteger.valueOf(((Number) value).longValue());
  }

  /** Lance's parser takes only digits that fit a signed long. */
  private static String integer(BigInteger value) {
    return value.abs().bitLength() < 64
        ? value.toString()
        : "CAST('%s' AS BIGINT%s)".formatted(value, value.signum() > 0 ? " UNSIGNED" : "");
  }
}
