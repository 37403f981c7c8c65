package dev.sparklance.engine;

import dev.sparklance.error.ErrorCondition;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.TableRef;

/** A statement met a concurrent change and committed nothing. Running it again is safe. */
public class ConflictException extends LanceException {
  private static final long serialVersionUID = 1;

  /** {@code met} completes the sentence "the statement met ...". */
  public ConflictException(TableRef table, String met) {
    super(
        "Conflict on Lance table %s: the statement met %s. Nothing was committed, and it is safe to run it again."
            .formatted(table, met),
        null);
  }

  /** For a statement that would only meet it again. */
  public ConflictException(TableRef table, String met, String remedy) {
    super(
        "Conflict on Lance table %s: the statement met %s. Nothing was committed. %s"
            .formatted(table, met, remedy),
        null);
  }

  @Override
  public ErrorCondition condition() {
    return ErrorCondition.CONFLICT;
  }
}
