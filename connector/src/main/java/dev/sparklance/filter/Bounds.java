package dev.sparklance.filter;

import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a column's values in a file or a fragment.
 *
 * @param min at most the least value, or null if that is unknown
 * @param max at least the greatest value, or null if that is unknown
 */
public record Bounds(
    @Nullable Object min, @Nullable Object max, boolean mayHoldNulls, boolean mayHoldValues) {
  public static final Bounds UNKNOWN = new Bounds(null, null, true, true);
  public static final Bounds ONLY_NULLS = new Bounds(null, null, true, false);

  /** Whether some value within these bounds may compare so with {@code value}. */
  boolean mayHold(Operator operator, Object value, Comparator<Object> order) {
    int least = min == null ? -1 : Integer.signum(order.compare(min, value));
    int most = max == null ? 1 : Integer.signum(order.compare(max, value));
    return mayHoldValues && IntStream.rangeClosed(least, most).anyMatch(operator::holds);
  }
}
