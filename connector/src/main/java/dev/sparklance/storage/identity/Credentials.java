package dev.sparklance.storage.identity;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Keys or a token, as Lance's storage options.
 *
 * @param renewAt when to ask their source again
 */
public record Credentials(Map<String, String> options, Instant renewAt, Instant expiry) {
  /** Calls that cannot renew, such as the writing of an index's file, get at least this long. */
  private static final Duration MARGIN = Duration.ofMinutes(15);

  /** Hadoop's providers renew a minute or more before the end. */
  private static final Duration POLL = Duration.ofSeconds(10);

  /** From a source that makes new ones whenever it is asked. */
  public static Credentials issued(Map<String, String> options, Instant expiry) {
    return new Credentials(
        options, expiry.minus(ObjectUtils.min(MARGIN, timeLeft(expiry).dividedBy(2))), expiry);
  }

  /** From a provider that keeps them and renews them by itself, and so can be asked often. */
  public static Credentials polled(Map<String, String> options, Optional<Instant> expiry) {
    Instant end = expiry.orElseGet(() -> Instant.now().plus(POLL.multipliedBy(4)));
    return new Credentials(
        options, Instant.now().plus(ObjectUtils.min(POLL, timeLeft(end).dividedBy(4))), end);
  }

  private static Duration timeLeft(Instant expiry) {
    return Duration.between(Instant.now(), expiry);
  }

  @Override
  public String toString() {
    return options.keySet() + " until " + expiry;
  }
}
