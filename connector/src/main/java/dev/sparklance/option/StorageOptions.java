package dev.sparklance.option;

import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** What Lance's object store needs: endpoints and credentials. They are never printed. */
public record StorageOptions(Map<String, String> entries) implements Serializable {
  public static final String PREFIX = "storage.";
  public static final StorageOptions NONE = new StorageOptions(Map.of());

  private static final Pattern BARE_KEY =
      Pattern.compile(
          "(aws|azure|google)_.+|allow_http|endpoint|region|access_key_id|secret_access_key|session_token");

  private static final Pattern SECRET_KEY = Pattern.compile(".*(key|secret|token|password)");

  /** Lance knows these under two names, and picks either if it is given both. */
  private static final Set<String> AWS_KEYS =
      Set.of(
          "endpoint",
          "region",
          "access_key_id",
          "secret_access_key",
          "session_token",
          "virtual_hosted_style_request",
          "allow_http");

  public StorageOptions {
    entries = Map.copyOf(entries);
  }

  /** The {@code storage.*} options among these, and Lance's well-known keys given bare. */
  public static StorageOptions of(Map<String, String> options) {
    Map<String, String> entries = new HashMap<>();
    options.forEach(
        (typed, value) -> {
          String key = typed.toLowerCase(Locale.ROOT);
          if (value != null && (key.startsWith(PREFIX) || BARE_KEY.matcher(key).matches())) {
            entries.put(
                canonical(key.startsWith(PREFIX) ? key.substring(PREFIX.length()) : key), value);
          }
        });
    return new StorageOptions(entries);
  }

  /** The active session's {@code spark.lance.storage.*}. */
  public static StorageOptions ofSession() {
    return of(Options.sessionEntries(Options.SESSION_PREFIX));
  }

  /** These options, and those of {@code weaker} that they leave open. */
  public StorageOptions over(StorageOptions weaker) {
    Map<String, String> merged = new HashMap<>(weaker.entries);
    if (entries.containsKey("access_key_id")) {
      // A token is valid only with the key that it was issued for.
      merged.remove("session_token");
    }
    merged.putAll(entries);
    return new StorageOptions(merged);
  }

  /** A failure, or a copy without our secrets. A store's error may quote the request's headers. */
  public Throwable hiddenIn(Throwable failure) {
    List<String> secrets =
        entries.keySet().stream()
            .filter(SECRET_KEY.asMatchPredicate())
            .map(entries::get)
            .filter(secret -> !secret.isEmpty())
            .toList();
    boolean shown =
        ExceptionUtils.stream(failure)
            .anyMatch(
                cause -> secrets.stream().anyMatch(String.valueOf(cause.getMessage())::contains));
    if (!shown) {
      return failure;
    }
    String message = String.valueOf(failure.getMessage());
    for (String secret : secrets) {
      message = message.replace(secret, "***");
    }
    Throwable copy = new IOException(message);
    copy.setStackTrace(failure.getStackTrace());
    return copy;
  }

  static boolean isStorageKey(String typed) {
    String key = typed.toLowerCase(Locale.ROOT);
    return key.startsWith(PREFIX)
        || (BARE_KEY.matcher(key).matches() && key.matches(".*(key|secret|token).*"));
  }

  private static String canonical(String key) {
    String bare = key.replaceFirst("^aws_", "");
    return AWS_KEYS.contains(bare) ? bare : key;
  }

  @Override
  public String toString() {
    return new TreeSet<>(entries.keySet()).toString();
  }
}
