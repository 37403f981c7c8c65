package dev.sparklance.filter;

import dev.sparklance.filter.sql.LanceSql;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A condition on rows, with Spark's meaning. It stays a tree until {@link LanceSql} spells it for
 * lance-core. There is no NOT: each leaf has its own negation, and is simply false for a NULL.
 * Values are in Spark's internal form.
 */
public sealed interface Filter extends Serializable {

  /** The columns that it tests, perhaps with repeats. */
  Stream<FilterColumn> columns();

  /** Whether a row passes, given the value of each column in it. */
  boolean test(Function<FilterColumn, @Nullable Object> row);

  /** False only if no row within these bounds can pass. */
  boolean mayMatch(Function<FilterColumn, Bounds> bounds);

  /** True only if every row within these bounds passes. */
  boolean mustMatch(Function<FilterColumn, Bounds> bounds);

  /** The parts that a row must all pass. */
  default List<Filter> conjuncts() {
    return List.of(this);
  }

  default boolean keepsAll() {
    return conjuncts().isEmpty();
  }

  default Filter and(Filter other) {
    return allOf(List.of(this, other));
  }

  /** Keeps every row. */
  static Filter all() {
    return new And(List.of());
  }

  static Filter none() {
    return new Or(List.of());
  }

  static Filter allOf(List<Filter> filters) {
    List<Filter> parts = filters.stream().flatMap(filter -> filter.conjuncts().stream()).toList();
    return parts.size() == 1 ? parts.get(0) : new And(parts);
  }

  static Filter anyOf(List<Filter> filters) {
    return filters.size() == 1 ? filters.get(0) : new Or(List.copyOf(filters));
  }

  /** The rows from one address up to another. */
  static Filter addresses(long from, long to) {
    return new Comparison(FilterColumn.ROW_ADDRESS, Operator.AT_LEAST, from)
        .and(new Comparison(FilterColumn.ROW_ADDRESS, Operator.LESS, to));
  }

  record And(List<Filter> conjuncts) implements Filter {
    @Override
    public Stream<FilterColumn> columns() {
      return conjuncts.stream().flatMap(Filter::columns);
    }

    @Override
    public boolean test(Function<FilterColumn, @Nullable Object> row) {
      return conjuncts.stream().allMatch(part -> part.test(row));
    }

    @Override
    public boolean mayMatch(Function<FilterColumn, Bounds> bounds) {
      return conjuncts.stream().allMatch(part -> part.mayMatch(bounds));
    }

    @Override
    public boolean mustMatch(Function<FilterColumn, Bounds> bounds) {
      return conjuncts.stream().allMatch(part -> part.mustMatch(bounds));
    }
  }

  record Or(List<Filter> choices) implements Filter {
    @Override
    public Stream<FilterColumn> columns() {
      return choices.stream().flatMap(Filter::columns);
    }

    @Override
    public boolean test(Function<FilterColumn, @Nullable Object> row) {
      return choices.stream().anyMatch(choice -> choice.test(row));
    }

    @Override
    public boolean mayMatch(Function<FilterColumn, Bounds> bounds) {
      return choices.stream().anyMatch(choice -> choice.mayMatch(bounds));
    }

    @Override
    public boolean mustMatch(Function<FilterColumn, Bounds> bounds) {
      return choices.stream().anyMatch(choice -> choice.mustMatch(bounds));
    }
  }

  /** A test of one column. */
  sealed interface Leaf extends Filter {
    FilterColumn column();

    boolean passes(@Nullable Object value);

    boolean mayPass(Bounds bounds);

    /** The test that the other values pass. */
    Leaf opposite();

    @Override
    default Stream<FilterColumn> columns() {
      return Stream.of(column());
    }

    @Override
    default boolean test(Function<FilterColumn, @Nullable Object> row) {
      return passes(row.apply(column()));
    }

    @Override
    default boolean mayMatch(Function<FilterColumn, Bounds> bounds) {
      Bounds known = bounds.apply(column());
      return known.isConstant() ? passes(known.min()) : mayPass(known);
    }

    @Override
    default boolean mustMatch(Function<FilterColumn, Bounds> bounds) {
      return (passes(null) || !bounds.apply(column()).mayHoldNulls())
          && !opposite().mayMatch(bounds);
    }
  }

  record IsNull(FilterColumn column, boolean negated) implements Leaf {
    @Override
    public boolean passes(@Nullable Object value) {
      return (value == null) != negated;
    }

    @Override
    public boolean mayPass(Bounds bounds) {
      return negated ? bounds.mayHoldValues() : bounds.mayHoldNulls();
    }

    @Override
    public Leaf opposite() {
      return new IsNull(column, !negated);
    }
  }

  record Comparison(FilterColumn column, Operator operator, Object literal) implements Leaf {
    @Override
    public boolean passes(@Nullable Object value) {
      return value != null && operator.holds(column.order().compare(value, literal));
    }

    @Override
    public boolean mayPass(Bounds bounds) {
      return bounds.mayHold(operator, literal, column.order());
    }

    @Override
    public Leaf opposite() {
      return new Comparison(column, operator.negated(), literal);
    }
  }

  /** A test for values that are in order, as {@link #of} gives them. */
  record In(FilterColumn column, List<Object> literals, boolean negated) implements Leaf {

    public static In of(FilterColumn column, List<Object> literals, boolean negated) {
      return new In(column, literals.stream().sorted(column.order()).toList(), negated);
    }

    @Override
    public boolean passes(@Nullable Object value) {
      return value != null
          && (Collections.binarySearch(literals, value, column.order()) >= 0) != negated;
    }

    @Override
    public boolean mayPass(Bounds bounds) {
      return negated ? bounds.mayHoldValues() : bounds.mayHoldAny(literals, column.order());
    }

    @Override
    public Leaf opposite() {
      return new In(column, literals, !negated);
    }

    /** The values from the least of the list to the greatest. */
    public Filter range() {
      return new Comparison(column, Operator.AT_LEAST, literals.get(0))
          .and(new Comparison(column, Operator.AT_MOST, literals.get(literals.size() - 1)));
    }
  }

  record TextMatch(FilterColumn column, Kind kind, UTF8String text, boolean negated)
      implements Leaf {
    public enum Kind {
      STARTS_WITH,
      ENDS_WITH,
      CONTAINS
    }

    private static final Pattern TRIGRAM = Pattern.compile("[A-Za-z0-9]{3}");

    /** Whether an n-gram index can find a text. It finds no row for any other. */
    public static boolean hasTrigram(String text) {
      return TRIGRAM.matcher(text).find();
    }

    @Override
    public boolean passes(@Nullable Object value) {
      return value instanceof UTF8String string
          && negated
              != switch (kind) {
                case STARTS_WITH -> string.startsWith(text);
                case ENDS_WITH -> string.endsWith(text);
                case CONTAINS -> string.contains(text);
              };
    }

    @Override
    public boolean mayPass(Bounds bounds) {
      if (kind != Kind.STARTS_WITH || negated) {
        return bounds.mayHoldValues();
      }
      return bounds.mayHold(Operator.AT_LEAST, text, column.order())
          && (bounds.mayHold(Operator.AT_MOST, text, column.order()) || passes(bounds.min()));
    }

    @Override
    public Leaf opposite() {
      return new TextMatch(column, kind, text, !negated);
    }
  }

  /** A test of what is inside a value, of which statistics know nothing. Spark checks it again. */
  sealed interface Inside extends Filter {
    FilterColumn column();

    @Override
    default Stream<FilterColumn> columns() {
      return Stream.of(column());
    }

    @Override
    default boolean mayMatch(Function<FilterColumn, Bounds> bounds) {
      return true;
    }

    @Override
    default boolean mustMatch(Function<FilterColumn, Bounds> bounds) {
      return false;
    }
  }

  /** Whether an array has any of some items, or if it is negated none of them. */
  record HasAny(FilterColumn column, List<Object> items, boolean negated) implements Inside {
    @Override
    public boolean test(Function<FilterColumn, @Nullable Object> row) {
      return row.apply(column) instanceof ArrayData array
          && negated
              == Collections.disjoint(
                  items,
                  Arrays.asList(array.toObjectArray(((ArrayType) column.type()).elementType())));
    }
  }

  /**
   * A test of the value at a path in a JSON column.
   *
   * @param value tests its text, or else a number that is its text cast, give or take rounding
   */
  record OnJson(FilterColumn column, JsonPath path, Filter value) implements Inside {
    public static final FilterColumn TEXT =
        new FilterColumn(-5, List.of("text"), DataTypes.StringType, false);
    public static final FilterColumn NUMBER =
        new FilterColumn(-6, List.of("number"), DataTypes.DoubleType, false);

    public Optional<Filter> onText() {
      return Optional.of(value).filter(unused -> value.columns().allMatch(TEXT::equals));
    }

    /** A test that the value passes if it is a JSON number. */
    public Optional<Filter> onNumbers() {
      if (onText().isEmpty()) {
        return Optional.of(value);
      }
      return value instanceof Comparison text && text.operator() == Operator.EQUAL
          ? Optional.of(NumberUtils.toDouble(text.literal().toString(), Double.NaN))
              .map(number -> new Comparison(NUMBER, Operator.EQUAL, number))
          : Optional.empty();
    }

    @Override
    public boolean test(Function<FilterColumn, @Nullable Object> row) {
      UTF8String text =
          row.apply(column) instanceof UTF8String document ? path.reader().apply(document) : null;
      return text != null
          && value.test(
              as ->
                  as.equals(TEXT)
                      ? text
                      : (Object) NumberUtils.toDouble(text.toString(), Double.NaN));
    }
  }

  /**
   * Whether a value may be one of a join's keys. Some others pass too, and lance-core is never
   * given this test.
   */
  record Among(FilterColumn column, KeySet.Handle keys) implements Filter {
    @Override
    public Stream<FilterColumn> columns() {
      return Stream.of(column);
    }

    @Override
    public boolean test(Function<FilterColumn, @Nullable Object> row) {
      return passes(row.apply(column));
    }

    @Override
    public boolean mayMatch(Function<FilterColumn, Bounds> bounds) {
      Bounds known = bounds.apply(column);
      if (known.isConstant()) {
        return passes(known.min());
      }
      return !(known.min() instanceof Number least && known.max() instanceof Number most)
          || keys.get().countBetween(least.longValue(), most.longValue(), 1) > 0;
    }

    @Override
    public boolean mustMatch(Function<FilterColumn, Bounds> bounds) {
      Bounds known = bounds.apply(column);
      return known.isConstant() && passes(known.min());
    }

    private boolean passes(@Nullable Object value) {
      return value != null && keys.get().mayContain(KeySet.keyOf(value));
    }
  }

  /** A comparison of two columns that are stored alike. */
  record ColumnComparison(FilterColumn left, Operator operator, FilterColumn right)
      implements Filter {
    @Override
    public Stream<FilterColumn> columns() {
      return Stream.of(left, right);
    }

    @Override
    public boolean test(Function<FilterColumn, @Nullable Object> row) {
      Object other = row.apply(right);
      return other != null && new Comparison(left, operator, other).test(row);
    }

    @Override
    public boolean mayMatch(Function<FilterColumn, Bounds> bounds) {
      return columns().map(bounds).allMatch(Bounds::mayHoldValues);
    }

    @Override
    public boolean mustMatch(Function<FilterColumn, Bounds> bounds) {
      return false;
    }
  }
}
