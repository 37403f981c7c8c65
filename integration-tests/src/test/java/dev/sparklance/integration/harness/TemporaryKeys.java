package dev.sparklance.integration.harness;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Issues S3 keys that expire in seconds, as STS or as a namespace would, and knows which are good.
 */
public final class TemporaryKeys {
  public static final Duration LIFETIME = Duration.ofSeconds(4);
  public static final String SECRET = "dummy-temporary-";

  private final Map<String, Instant> expiries = new ConcurrentHashMap<>();
  private final AtomicInteger count = new AtomicInteger();
  private volatile boolean revoked;

  /** Makes it issue no more, or go on. */
  public void revoke(boolean stop) {
    revoked = stop;
  }

  /** Answers AssumeRole and AssumeRoleWithWebIdentity. A key starts with the name of its role. */
  public Optional<String> assumeRole(String form) {
    String action = form.replaceFirst(".*Action=(\\w+).*", "$1");
    return issue(form.replaceFirst(".*role%2F(\\w+).*", "$1"))
        .map(
            key ->
                "<%sResponse><%1$sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s%2$s</SecretAccessKey><SessionToken>%s</SessionToken><Expiration>%s</Expiration></Credentials><AssumedRoleUser><Arn>arn:aws:sts::1:assumed-role/r/s</Arn></AssumedRoleUser></%1$sResult></%1$sResponse>"
                    .formatted(action, key, SECRET, tokenOf(key), expiries.get(key)));
  }

  /** The members of a namespace's storage options, in JSON. */
  public Optional<String> vend() {
    return issue("vended")
        .map(
            key ->
                "\"aws_access_key_id\":\"%s\",\"aws_secret_access_key\":\"%s%1$s\",\"aws_session_token\":\"%s\",\"expires_at_millis\":\"%d\""
                    .formatted(key, SECRET, tokenOf(key), expiries.get(key).toEpochMilli()));
  }

  /** Whether a request has a key that is still good, and its token. */
  public boolean accepts(S3Relay.Request request) {
    return expiries.getOrDefault(request.key(), Instant.MIN).isAfter(Instant.now())
        && request.header("x-amz-security-token").equals(Optional.of(tokenOf(request.key())));
  }

  private Optional<String> issue(String role) {
    if (revoked) {
      return Optional.empty();
    }
    String key = role + count.incrementAndGet();
    expiries.put(key, Instant.now().plus(LIFETIME));
    return Optional.of(key);
  }

  private static String tokenOf(String key) {
    return SECRET + key + "-session";
  }
}
