package dev.sparklance.table;

import org.jspecify.annotations.Nullable;

/**
 * What one data file holds in one column, deleted rows included. A bound is a whole number in two's
 * complement, the bits of a double, or the bytes of a string.
 *
 * @param min at most the least value that is neither NULL nor NaN; null if there is none
 * @param max at least the greatest such value; null if there is none, or no short bound on it
 * @param exact whether the bounds are values of the file, and not cut short
 * @param longest the bytes of its longest string or binary
 */
public record ColumnStatistics(
    int fieldId,
    byte @Nullable [] min,
    byte @Nullable [] max,
    long nulls,
    long nans,
    boolean exact,
    long longest) {
  public static final long UNKNOWN_LENGTH = -1;

  public ColumnStatistics(
      int fieldId,
      byte @Nullable [] min,
      byte @Nullable [] max,
      long nulls,
      long nans,
      boolean exact) {
    this(fieldId, min, max, nulls, nans, exact, UNKNOWN_LENGTH);
  }
}
