package dev.sparklance.storage;

import dev.sparklance.error.Refusal;
import dev.sparklance.spark.SessionSettings;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * What Lance's object store needs: endpoints and credentials. They are never printed.
 *
 * @param entries Lance's options, and the Hadoop settings that {@link #at} translates
 */
public record StorageOptions(Map<String, String> entries) implements Serializable {
  public static final String PREFIX = "storage.";
  public static final StorageOptions NONE = new StorageOptions(Map.of());

  private static final String SALT = UUID.randomUUID().toString();

  private static final Pattern BARE_KEY =
      Pattern.compile(
          "(aws|azure|google)_.+|allow_http|endpoint|region|access_key_id|secret_access_key|session_token");

  private static final Pattern SECRET_KEY =
      Pattern.compile(".*(key|key_base64|secret|token|password)|headers\\..*(auth|cookie).*");

  public StorageOptions {
    entries = Map.copyOf(entries);
  }

  /**
   * The {@code storage.*} options among these, Lance's well-known keys given bare, and Hadoop's.
   */
  public static StorageOptions of(Map<String, String> options) {
    Map<String, String> ofOneStore = new HashMap<>();
    Map<String, String> ofAnyStore = new HashMap<>();
    options.forEach(
        (typed, value) -> {
          if (value == null || !accepts(typed)) {
            return;
          }
          List<String> keys =
              StorageKeys.canonical(
                  typed.toLowerCase(Locale.ROOT).replaceFirst("^" + Pattern.quote(PREFIX), ""));
          for (String key : keys) {
            String other = (keys.size() == 1 ? ofOneStore : ofAnyStore).put(key, value);
            if (other != null && !other.equals(value)) {
              throw Refusal.invalidOption(
                  "The storage option '%s' is given twice with different values, once as '%s'. Give one."
                      .formatted(key, typed));
            }
          }
        });
    Map<String, String> entries = new HashMap<>(ofAnyStore);
    entries.putAll(ofOneStore);
    // Of one call's options, Lance's own come before S3A's.
    options.keySet().stream()
        .map(typed -> typed.toLowerCase(Locale.ROOT))
        .filter(key -> S3aSettings.isOverruled(key, entries))
        .toList()
        .forEach(entries::remove);
    return new StorageOptions(entries);
  }

  /** Whether {@link #of} takes an option of this name. */
  public static boolean accepts(String typed) {
    String key = typed.toLowerCase(Locale.ROOT);
    return key.startsWith(PREFIX)
        || BARE_KEY.matcher(key).matches()
        || HadoopSettings.isOfAStore(key);
  }

  /** The active session's {@code spark.lance.storage.*}, over its Hadoop settings. */
  public static StorageOptions ofSession() {
    return of(SessionSettings.under(SessionSettings.PREFIX)).over(HadoopSettings.ofSession());
  }

  /** These options, and those of {@code weaker} that they leave open. */
  public StorageOptions over(StorageOptions weaker) {
    Map<String, String> merged = new HashMap<>(weaker.entries);
    merged
        .keySet()
        .removeIf(
            key ->
                StorageKeys.contradicts(key, weaker.entries, entries)
                    || S3aSettings.isOverruled(key, entries));
    merged.putAll(entries);
    return new StorageOptions(merged);
  }

  /**
   * Lance's options alone, for one bucket or container. Each Hadoop setting that says who reaches
   * it, where, or with what encryption is translated or refused.
   */
  public StorageOptions at(String scheme, String authority) {
    Map<String, String> own = new HashMap<>(entries);
    own.keySet().removeIf(HadoopSettings::isEntry);
    HadoopSettings hadoop = new HadoopSettings(entries);
    if (scheme.equals("s3")) {
      return new S3aSettings(hadoop, authority).addTo(new StorageOptions(own));
    }
    if (scheme.equals("gs")) {
      UnsupportedHadoopSettings.refuseForGcs(hadoop, own);
    } else if (!scheme.equals("file")) {
      UnsupportedHadoopSettings.refuseForAzure(hadoop, authority, own);
    }
    return new StorageOptions(own);
  }

  /** Tells these options from any others in this JVM, and reveals none of them. */
  public String fingerprint() {
    return DigestUtils.sha256Hex(
        new TreeMap<>(entries)
            .entrySet().stream().map(Object::toString).collect(Collectors.joining("\0", SALT, "")));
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

  public static boolean isStorageKey(String typed) {
    String key = typed.toLowerCase(Locale.ROOT);
    return key.startsWith(PREFIX)
        || (accepts(key) && key.matches("fs\\..*|.*(key|secret|token|encryption).*"));
  }

  @Override
  public String toString() {
    return new TreeSet<>(entries.keySet()).toString();
  }
}
