package dev.sparklance.engine.commit;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.TableRef;
import java.util.concurrent.ThreadLocalRandom;

/** The pause after a failed attempt to commit: random, so that rivals do not meet again. */
public final class Backoff {
  private static final long FIRST_MILLIS = 10;
  private static final long LONGEST_MILLIS = 2_000;

  private static final int MOST_SENDS = 10;

  private Backoff() {}

  /**
   * Whether to send a version again that the store refused as taken, and pauses if so. S3 answers
   * 409 while another request for the name is under way, and that one may fail. Only the same
   * transaction is safe to send, for the other request may be our own.
   */
  static boolean beforeResending(TableRef table, long version, int sends) {
    try {
      if (sends == MOST_SENDS || Snapshot.find(table, version).isPresent()) {
        return false;
      }
    } catch (LanceException e) {
      // The caller looks for the version again, and reports that its fate is unknown.
      return false;
    }
    pause(table, sends);
    return true;
  }

  public static void pause(TableRef table, int attempt) {
    long ceiling = Math.min(LONGEST_MILLIS, FIRST_MILLIS << Math.min(attempt, 16));
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(ceiling));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw table.failure("commit to", e);
    }
  }
}
