package dev.sparklance.commit;

import dev.sparklance.error.ErrorCondition;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.TableRef;

/** The store neither confirmed nor refused a commit. Its files are kept, in case it lands. */
public final class CommitUnknownException extends LanceException {
  private static final long serialVersionUID = 1;

  public CommitUnknownException(TableRef table, long version, Throwable cause) {
    super(
        describe(
            "It is unknown whether version %d of Lance table %s was committed, so look at its history before running the statement again. The commit failed with"
                .formatted(version, table),
            table.storage().hiddenIn(cause)),
        table.storage().hiddenIn(cause));
  }

  @Override
  public ErrorCondition condition() {
    return ErrorCondition.COMMIT_UNKNOWN;
  }
}
