package dev.sparklance.storage.identity;

import dev.sparklance.error.LanceException;
import dev.sparklance.spark.JobClasses;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One source's current credentials in this JVM. */
public final class Renewal {
  private static final int MOST_SOURCES = 1024;
  private static final Duration RETRY = Duration.ofSeconds(1);

  /** With less time left, the clocks of driver and executor could matter. */
  private static final Duration LEAST_OFFERED = Duration.ofMinutes(1);

  private static final Map<CredentialSource, Renewal> KEPT =
      Collections.synchronizedMap(new LRUMap<>(MOST_SOURCES));

  private final CredentialSource source;

  private final JobClasses classes = JobClasses.ofThisThread();

  private @Nullable Callable<Credentials> client;
  private @Nullable Credentials current;
  private volatile @Nullable Throwable failure;

  private Renewal(CredentialSource source) {
    this.source = source;
  }

  public static Renewal of(CredentialSource source) {
    return KEPT.computeIfAbsent(source, Renewal::new);
  }

  /**
   * Takes credentials that came with a table, which spares each executor a call of their source.
   */
  public synchronized void offer(Credentials given) {
    if (given
        .expiry()
        .isAfter(current == null ? Instant.now().plus(LEAST_OFFERED) : current.expiry())) {
      current = given;
    }
  }

  /**
   * After a failed renewal these are the old ones, which may still be good. If not, the store's
   * refusal is reported with {@link #failure}.
   */
  public synchronized Credentials current() {
    if (current == null || !Instant.now().isBefore(current.renewAt())) {
      try {
        current = classes.call(this::fetch);
        failure = null;
        Secrets.remember(current.options());
      } catch (Exception | LinkageError e) {
        Throwable cause =
            Secrets.hiddenIn(
                e instanceof InvocationTargetException call ? call.getTargetException() : e,
                source.settings());
        failure = cause;
        if (current == null) {
          throw new LanceException(
              "no credentials came from %s: %s. Check its settings, and that it can be reached"
                  .formatted(source.name(), cause.getMessage()),
              cause);
        }
        LoggerFactory.getLogger(Renewal.class)
            .warn("Could not renew the credentials from {}: {}", source.name(), cause.getMessage());
        current = new Credentials(current.options(), Instant.now().plus(RETRY), current.expiry());
      }
    }
    return current;
  }

  /** Why the last renewal failed, if it did. */
  public Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  private Credentials fetch() throws Exception {
    if (client == null) {
      client = source.connect();
    }
    return client.call();
  }
}
