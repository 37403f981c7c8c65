package dev.sparklance.commit;

import dev.sparklance.engine.LanceException;
import dev.sparklance.engine.TableRef;

/** A statement met a concurrent change and committed nothing. Running it again is safe. */
public final class CommitConflictException extends LanceException {
  private static final long serialVersionUID = 1;

  /** {@code met} completes the sentence "the statement met ...". */
  public CommitConflictException(TableRef table, String met) {
    super(
        "Conflict on Lance table %s: the statement met %s. Nothing was committed, and it is safe to run it again."
            .formatted(table, met),
        null);
  }
}
