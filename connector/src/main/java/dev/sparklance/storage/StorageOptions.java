package dev.sparklance.storage;

import dev.sparklance.error.Refusal;
import dev.sparklance.spark.SessionSettings;
import dev.sparklance.storage.identity.CredentialSource;
import dev.sparklance.storage.identity.Credentials;
import dev.sparklance.storage.identity.Secrets;
import java.io.Serializable;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/**
 * What Lance's object store needs: endpoints and credentials. They are never printed.
 *
 * @param entries Lance's options, and the Hadoop settings that {@link #at} translates
 * @param source where to get the credentials, if they expire
 */
public record StorageOptions(Map<String, String> entries, @Nullable CredentialSource source)
    implements Serializable {
  public static final String PREFIX = "storage.";
  public static final StorageOptions NONE = new StorageOptions(Map.of());

  private static final String SALT = UUID.randomUUID().toString();

  private static final String SOURCE = "spark.credential_source";
  private static final int MOST_SOURCES = 1024;

  /**
   * By their tokens, the sources that {@link #asOptions} has sent through Spark's options, which
   * are only text.
   */
  private static final Map<String, CredentialSource> SOURCES =
      Collections.synchronizedMap(new LRUMap<>(MOST_SOURCES));

  private static final Pattern BARE_KEY =
      Pattern.compile(
          "(aws|azure|google)_.+|allow_http|endpoint|region|access_key_id|secret_access_key|session_token");

  public StorageOptions {
    entries = Map.copyOf(entries);
  }

  public StorageOptions(Map<String, String> entries) {
    this(entries, null);
  }

  static StorageOptions ofOne(String key, String value) {
    return new StorageOptions(Map.of(key, value));
  }

  /** The credentials among these options, if they say when they expire. */
  public Optional<Credentials> expiring() {
    Map<String, String> credentials = new HashMap<>(entries);
    credentials.keySet().retainAll(StorageKeys.RENEWED);
    credentials.remove(StorageKeys.EXPIRY_MARGIN);
    return Optional.ofNullable(credentials.remove(StorageKeys.EXPIRY))
        .map(
            millis ->
                Credentials.issued(credentials, Instant.ofEpochMilli(Long.parseLong(millis))));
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
    // Of one call's options, Lance's own come before Hadoop's.
    options.keySet().stream()
        .map(typed -> typed.toLowerCase(Locale.ROOT))
        .filter(key -> Matter.isOverruled(key, entries))
        .toList()
        .forEach(entries::remove);
    CredentialSource source = SOURCES.get(entries.getOrDefault(SOURCE, ""));
    entries.remove(SOURCE);
    return new StorageOptions(entries, source);
  }

  /** The options of a call from which {@link #of} makes these again, in this JVM. */
  public Map<String, String> asOptions() {
    Map<String, String> options = new HashMap<>();
    entries.forEach((key, value) -> options.put(PREFIX + key, value));
    if (source != null) {
      SOURCES.put(fingerprint(), source);
      options.put(PREFIX + SOURCE, fingerprint());
    }
    return options;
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
                    || Matter.isOverruled(key, entries));
    merged.putAll(entries);
    boolean keepsSource =
        source == null
            && weaker.source != null
            && !StorageKeys.choosesAny(entries, weaker.source.replacements());
    return new StorageOptions(merged, keepsSource ? weaker.source : source);
  }

  /**
   * Lance's options alone, for one bucket or container. Each Hadoop setting that says who reaches
   * it, where, or with what encryption is translated or refused.
   */
  public StorageOptions at(String scheme, String authority) {
    Map<String, String> ofLance = new HashMap<>(entries);
    ofLance.keySet().removeIf(HadoopSettings::isEntry);
    StorageOptions own = new StorageOptions(ofLance, source);
    HadoopSettings hadoop = new HadoopSettings(entries);
    return switch (scheme) {
      case "file" -> new StorageOptions(ofLance);
      case "s3" -> new S3aSettings(hadoop, authority).addTo(own);
      case "gs" -> new GcsSettings(hadoop).addTo(own);
      default -> new AbfsSettings(hadoop, authority, own).addTo(own);
    };
  }

  /**
   * Tells these options from any others in this JVM, and reveals none of them. A renewal leaves it
   * the same.
   */
  public String fingerprint() {
    Map<String, String> lasting = new TreeMap<>(entries);
    if (source != null) {
      lasting.keySet().removeAll(StorageKeys.RENEWED);
      source.settings().forEach((key, value) -> lasting.put(source.name() + key, value));
    }
    return DigestUtils.sha256Hex(
        lasting.entrySet().stream()
            .map(Object::toString)
            .collect(Collectors.joining("\0", SALT, "")));
  }

  /** A failure, or a copy without our secrets. */
  public Throwable hiddenIn(Throwable failure) {
    return Secrets.hiddenIn(failure, entries);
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
