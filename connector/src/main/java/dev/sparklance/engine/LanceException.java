package dev.sparklance.engine;

import org.jspecify.annotations.Nullable;

/** A failure of Lance or of the storage beneath it. */
public class LanceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public LanceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  public LanceException(TableRef table, String action, Throwable cause) {
    super("Could not %s Lance table %s: %s".formatted(action, table, reason(cause)), cause);
  }

  /** lance-core's message, without the Rust source positions that it ends with. */
  private static String reason(Throwable cause) {
    return cause.getMessage() == null
        ? cause.toString()
        : cause.getMessage().replaceAll(", (location: )?\\S+\\.rs:\\d+:\\d+", "");
  }
}
