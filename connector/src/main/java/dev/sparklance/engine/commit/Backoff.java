package dev.sparklance.engine.commit;

import dev.sparklance.storage.TableRef;
import java.util.concurrent.ThreadLocalRandom;

/** The pause after a failed attempt to commit: random, so that rivals do not meet again. */
public final class Backoff {
  private static final long FIRST_MILLIS = 10;
  private static final long LONGEST_MILLIS = 2_000;

  private Backoff() {}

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
