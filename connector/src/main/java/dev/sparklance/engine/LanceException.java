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

  /**
   * Whether a read failed only for taking rows from two pages in one batch. lance-core 7 then fails
   * to decode some lists of lists, and to merge dictionaries with narrow keys.
   */
  public static boolean spansPages(Exception failure) {
    return String.valueOf(failure.getMessage())
        .matches("(?s).*(exceeds length of values|Dictionary key bigger).*");
  }

  /** lance-core's message, without the Rust source positions that it ends with. */
  private static String reason(Throwable cause) {
    return cause.getMessage() == null
        ? cause.toString()
        : cause.getMessage().replaceAll(", (location: )?\\S+\\.rs:\\d+:\\d+", "");
  }
}
