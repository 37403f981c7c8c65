package dev.sparklance.engine.scan;

import dev.sparklance.engine.Native;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Spells an aggregation in Substrait, the only form in which lance-core takes one. The numbers are
 * those of the fields in Substrait's protobuf messages.
 */
public final class Substrait {
  /** The operators and aggregate functions, under their names in Substrait. */
  public enum Operation {
    ADD(1),
    SUBTRACT(2),
    MULTIPLY(3),
    SUM(4),
    COUNT(5),
    MIN(6),
    MAX(7);

    /** The number by which a plan declares it and then refers to it. */
    private final int anchor;

    Operation(int anchor) {
      this.anchor = anchor;
    }
  }

  /** A value of each row. */
  public record Term(ByteString expression) {}

  public record Measure(Operation function, Term argument) {}

  /** Its result has a column for each key, and then one for each measure. */
  public record Plan(ByteString message) implements Serializable {
    /** The path of a column of the result. */
    public static List<String> column(int ordinal) {
      return List.of("c" + ordinal);
    }

    ByteBuffer toBuffer() {
      return Native.direct(message.toByteArray());
    }
  }

  private static final int NULLABLE = 1;
  private static final int THROW = 2;
  private static final int DECIMAL_BYTES = 16;

  private Substrait() {}

  /** A column, by its place among all of the table's. */
  public static Term column(int ordinal) {
    ByteString segment = nested(2, number(1, ordinal));
    return new Term(nested(2, nested(1, segment), nested(4)));
  }

  public static Term literal(double value) {
    return literal(
        field(
            11, UnknownFieldSet.Field.newBuilder().addFixed64(Double.doubleToRawLongBits(value))));
  }

  public static Term literal(BigInteger unscaled, int precision, int scale) {
    ByteBuffer bytes = ByteBuffer.allocate(DECIMAL_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(unscaled.longValue()).putLong(unscaled.shiftRight(Long.SIZE).longValue());
    return literal(
        nested(
            24,
            nested(1, ByteString.copyFrom(bytes.array())),
            number(2, precision),
            number(3, scale)));
  }

  private static Term literal(ByteString value) {
    return new Term(nested(1, value));
  }

  /** Decimals are exact or fail, whatever their precision says. */
  public static Term compute(Operation operator, Term left, Term right) {
    return new Term(nested(3, number(1, operator.anchor), argument(4, left), argument(4, right)));
  }

  public static Term toLong(Term value) {
    return cast(value, nested(7, number(2, NULLABLE)));
  }

  public static Term toDouble(Term value) {
    return cast(value, nested(11, number(2, NULLABLE)));
  }

  /** The scan fails on a value that does not fit. */
  public static Term toDecimal(Term value, int precision, int scale) {
    return cast(value, nested(24, number(1, scale), number(2, precision), number(4, NULLABLE)));
  }

  public static Plan plan(List<Term> keys, List<Measure> measures) {
    ByteString functions =
        each(
            List.of(Operation.values()),
            function ->
                nested(
                    2,
                    nested(
                        3,
                        number(2, function.anchor),
                        text(3, function.name().toLowerCase(Locale.ROOT)))));
    ByteString aggregate =
        nested(
            4,
            nested(3, each(keys, key -> nested(1, key.expression()))),
            each(measures, Substrait::measure));
    ByteString names =
        each(
            IntStream.range(0, keys.size() + measures.size()).boxed().toList(),
            ordinal -> text(2, Plan.column(ordinal).get(0)));
    return new Plan(functions.concat(nested(3, nested(2, nested(1, aggregate), names))));
  }

  private static ByteString measure(Measure measure) {
    return nested(
        4, nested(1, number(1, measure.function().anchor), argument(7, measure.argument())));
  }

  private static Term cast(Term value, ByteString type) {
    return new Term(nested(11, nested(1, type), nested(2, value.expression()), number(3, THROW)));
  }

  private static ByteString argument(int field, Term value) {
    return nested(field, nested(3, value.expression()));
  }

  private static <T> ByteString each(List<T> items, Function<T, ByteString> field) {
    return ByteString.copyFrom(items.stream().map(field).toList());
  }

  /** A message is its fields, end to end. */
  private static ByteString nested(int field, ByteString... fields) {
    return field(
        field,
        UnknownFieldSet.Field.newBuilder()
            .addLengthDelimited(ByteString.copyFrom(List.of(fields))));
  }

  private static ByteString text(int field, String value) {
    return nested(field, ByteString.copyFromUtf8(value));
  }

  private static ByteString number(int field, long value) {
    return field(field, UnknownFieldSet.Field.newBuilder().addVarint(value));
  }

  private static ByteString field(int number, UnknownFieldSet.Field.Builder value) {
    return UnknownFieldSet.newBuilder().addField(number, value.build()).build().toByteString();
  }
}
