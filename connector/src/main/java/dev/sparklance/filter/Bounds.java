package dev.sparklance.filter;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a column's values in a fragment, deleted rows included. They are ordered as in
 * Spark, where NaN is the greatest.
 *
 * @param min at most the least value, or null if that is unknown
 * @param max at least the greatest value, or null if that is unknown
 * @param nulls the number of NULLs, or -1 if that is unknown
 * @param values the number of other rows, or -1 if that is unknown
 * @param exact whether some rows hold the bounds themselves
 * @param admits false for a value that cannot be here although it lies within the bounds
 */
public record Bounds(
    @Nullable Object min,
    @Nullable Object max,
    long nulls,
    long values,
    boolean exact,
    Predicate<Object> admits) {

  public Bounds(
      @Nullable Object min, @Nullable Object max, long nulls, long values, boolean exact) {
    this(min, max, nulls, values, exact, value -> true);
  }

  public static final Bounds UNKNOWN = new Bounds(null, null, -1, -1, false);

  public static Bounds ofNulls(long rows) {
    return new Bounds(null, null, rows, 0, false);
  }

  public Bounds admitting(Predicate<Object> only) {
    return new Bounds(min, max, nulls, values, exact, only);
  }

  public boolean mayHoldNulls() {
    return nulls != 0;
  }

  public boolean mayHoldValues() {
    return values != 0;
  }

  /** Whether every row holds {@link #min}, which is null if they are all NULL. */
  public boolean isConstant() {
    return !mayHoldValues() || (!mayHoldNulls() && exact && Objects.deepEquals(min, max));
  }

  /** Whether some value within these bounds may compare so with {@code value}. */
  boolean mayHold(Operator operator, Object value, Comparator<Object> order) {
    int least = min == null ? -1 : Integer.signum(order.compare(min, value));
    int most = max == null ? 1 : Integer.signum(order.compare(max, value));
    return mayHoldValues()
        && (operator != Operator.EQUAL || admits.test(value))
        && (operator.holds(least)
            || operator.holds(most)
            || (least < 0 && most > 0 && operator.holds(0)));
  }

  /** Whether any of some values, which are in order, may be here. */
  boolean mayHoldAny(List<Object> sorted, Comparator<Object> order) {
    int found = min == null ? 0 : Collections.binarySearch(sorted, min, order);
    for (Object value : sorted.subList(found < 0 ? -found - 1 : found, sorted.size())) {
      if (!mayHold(Operator.AT_LEAST, value, order)) {
        return false;
      } else if (admits.test(value)) {
        return true;
      }
    }
    return false;
  }
}
