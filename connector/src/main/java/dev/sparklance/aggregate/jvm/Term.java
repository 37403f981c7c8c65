package dev.sparklance.aggregate.jvm;

import dev.sparklance.engine.decode.Values;

/**
 * Computes an expression for all rows of a batch. A double is held as its bits, and a decimal as
 * its unscaled long. The value of a NULL has no meaning.
 */
@FunctionalInterface
interface Term {
  /**
   * A value for each row.
   *
   * @param bound at least the size of each whole number or decimal. Past the range of a long, the
   *     values are wrong.
   */
  record Result(long[] values, double bound) {}

  /** The values are valid until the next call. */
  Result of(Values[] columns, int rows);
}
