package dev.sparklance.benchmarks;

import java.time.Duration;

/** At least {@code min} rounds, then more until the time is spent, so quick work gets many. */
record Rounds(int min, int max, Duration time) {
  static final Rounds WARM_UP = new Rounds(1, 30, Duration.ofSeconds(6));
  static final Rounds MEASURED = new Rounds(3, 31, Duration.ofSeconds(8));

  static Rounds exactly(int count) {
    return new Rounds(count, count, Duration.ZERO);
  }

  boolean wantsMore(int done, Duration spent) {
    return done < min || (done < max && spent.compareTo(time) < 0);
  }
}
