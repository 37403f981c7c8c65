package dev.sparklance.engine;

/** The version that a statement was reading was cleaned up, or its table dropped. */
public final class VersionGoneException extends LanceException {
  private static final long serialVersionUID = 1;

  VersionGoneException(Snapshot snapshot) {
    super(
        "Lance table %s is gone: it was cleaned up, or the table was dropped. Run the statement again."
            .formatted(snapshot),
        null);
  }
}
