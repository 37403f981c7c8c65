package dev.sparklance.commit;

import dev.sparklance.error.LanceException;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;

/** Work that follows a statement's commit. Its failure must not pass for the statement's. */
public final class AfterCommit {
  private AfterCommit() {}

  /** {@code action} completes the sentence "Spark could not ...". */
  public static <T> T call(String table, String action, Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      throw new LanceException(
          "The change to Lance table %s was committed, so do not run it again, but Spark could not %s: %s"
              .formatted(table, action, e.getMessage()),
          e);
    }
  }

  public static void run(String table, String action, Runnable work) {
    call(table, action, Executors.callable(work));
  }
}
