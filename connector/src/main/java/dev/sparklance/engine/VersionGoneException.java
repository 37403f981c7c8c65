package dev.sparklance.engine;

/** The version that a statement was reading was cleaned up, or its table dropped. */
public final class VersionGoneException extends ConflictException {
  private static final long serialVersionUID = 1;

  public VersionGoneException(Snapshot snapshot) {
    super(
        snapshot.table(),
        "a cleanup or a DROP that removed version %d, which it was reading"
            .formatted(snapshot.version()));
  }
}
