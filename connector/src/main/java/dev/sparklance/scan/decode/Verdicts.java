package dev.sparklance.scan.decode;

import dev.sparklance.engine.decode.Selection;
import dev.sparklance.engine.decode.Values;
import java.util.Arrays;

/**
 * Whether each of some rows passes a test, as 1 or 0. The loops over them have no branch to
 * mispredict.
 */
final class Verdicts {
  final int[] passes;
  private final Selection rows;

  Verdicts(Selection rows) {
    this.rows = rows;
    passes = new int[rows.count()];
  }

  Verdicts all() {
    Arrays.fill(passes, 1);
    return this;
  }

  /** Fails the rows whose value is NULL. */
  Verdicts unlessNull(Values values) {
    long[] nulls = values.nulls();
    if (nulls != null) {
      for (int i = 0; i < passes.length; i++) {
        passes[i] &= (int) nulls[i] ^ 1;
      }
    }
    return this;
  }

  /** Uses the verdicts up. */
  Selection kept() {
    int[] offsets = rows.rows();
    int count = 0;
    for (int i = 0; i < passes.length; i++) {
      int verdict = passes[i];
      passes[count] = offsets[i];
      count += verdict;
    }
    return count == rows.count() ? rows : new Selection(passes, count);
  }
}
