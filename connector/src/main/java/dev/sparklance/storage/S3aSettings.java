package dev.sparklance.storage;

import dev.sparklance.error.Refusal;
import dev.sparklance.storage.HadoopSettings.Value;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A job's {@code fs.s3a.*} settings for one bucket, as Lance spells them. */
final class S3aSettings {
  private static final String PREFIX = "fs.s3a.";
  private static final String PROVIDERS = "aws.credentials.provider";
  private static final String[] ALGORITHM = {
    "encryption.algorithm", "server-side-encryption-algorithm"
  };
  private static final String[] ENCRYPTION_KEY = {"encryption.key", "server-side-encryption.key"};

  /**
   * Settings that decide one matter together.
   *
   * @param names S3A's, without their prefix
   * @param replacements Lance's options, any of which decides it too
   */
  private record Matter(List<String> names, List<String> replacements) {}

  private static final Matter IDENTITY =
      new Matter(
          List.of("access.key", "secret.key", "session.token", PROVIDERS),
          StorageKeys.S3_IDENTITIES);

  private static final Matter SERVER =
      new Matter(
          List.of("endpoint", "endpoint.fips"),
          List.of("aws_endpoint_url_s3", StorageKeys.ENDPOINT));

  private static final Matter REGION =
      new Matter(List.of("endpoint.region"), List.of(StorageKeys.REGION));

  private static final Matter ENCRYPTION =
      new Matter(
          Stream.of(ALGORITHM, ENCRYPTION_KEY).flatMap(Stream::of).toList(),
          List.of(StorageKeys.ENCRYPTION));

  private static final List<Matter> MATTERS = List.of(IDENTITY, SERVER, REGION, ENCRYPTION);

  /** The settings that act: those of the matters, and the two that say how to address a server. */
  private static final List<String> TRANSLATED =
      Stream.concat(
              MATTERS.stream().flatMap(matter -> matter.names().stream()),
              Stream.of("connection.ssl.enabled", "path.style.access"))
          .toList();

  private final HadoopSettings hadoop;
  private final String ofBucket;
  private final String bucket;

  S3aSettings(HadoopSettings hadoop, String bucket) {
    this.hadoop = hadoop;
    this.bucket = bucket;
    this.ofBucket = PREFIX + "bucket." + bucket.toLowerCase(Locale.ROOT) + ".";
  }

  /** Whether a key is an S3A option whose matter {@code chosen} decides in Lance's own words. */
  static boolean isOverruled(String key, Map<String, String> chosen) {
    return key.startsWith(PREFIX)
        && MATTERS.stream()
            .filter(matter -> StorageKeys.choosesAny(chosen, matter.replacements()))
            .flatMap(matter -> matter.names().stream())
            .anyMatch(name -> key.endsWith("." + name));
  }

  /** The session's settings fill in what {@code own} leaves open. Options replace what it says. */
  StorageOptions addTo(StorageOptions own) {
    hadoop.all().forEach(setting -> refuseIfUnsupported(setting, own.entries()));
    StorageOptions all = add(IDENTITY, own, this::identity, keys());
    all = add(REGION, all, this::region, Map.of());
    Optional<String> region = Optional.ofNullable(all.entries().get(StorageKeys.REGION));
    all = add(SERVER, all, () -> server(region), Map.of());
    return add(ENCRYPTION, all, this::encryption, kmsKey());
  }

  private StorageOptions add(
      Matter matter,
      StorageOptions own,
      Supplier<Map<String, String>> translation,
      Map<String, String> ifDecided) {
    if (matter.names().stream()
        .flatMap(name -> find(name).stream())
        .anyMatch(setting -> setting.isOption() && !setting.text().isEmpty())) {
      return new StorageOptions(translation.get()).over(own);
    }
    boolean decided = StorageKeys.choosesAny(own.entries(), matter.replacements());
    return own.over(new StorageOptions(decided ? ifDecided : translation.get()));
  }

  private void refuseIfUnsupported(Value setting, Map<String, String> own) {
    String key = setting.key();
    String name = key.replace(ofBucket + PREFIX, PREFIX).replace(ofBucket, PREFIX);
    if (key.equals(HadoopSettings.KEYSTORE)) {
      UnsupportedHadoopSettings.refuseForS3(key, setting, own);
    } else if (name.startsWith(PREFIX)
        && !name.startsWith(PREFIX + "bucket.")
        && find(name.substring(PREFIX.length())).equals(Optional.of(setting))) {
      UnsupportedHadoopSettings.refuseForS3(name, setting, own);
      if (setting.isOption()
          && HadoopSettings.matters(name)
          && !UnsupportedHadoopSettings.isKnownForS3(name)
          && !TRANSLATED.contains(name.substring(PREFIX.length()))) {
        throw UnsupportedHadoopSettings.refusal(setting, "has no effect in Lance", List.of());
      }
    }
  }

  private Map<String, String> keys() {
    Map<String, String> keys = new HashMap<>();
    text("access.key").ifPresent(key -> keys.put(StorageKeys.ACCESS_KEY, key));
    text("secret.key").ifPresent(secret -> keys.put(StorageKeys.SECRET_KEY, secret));
    // A token that was set for every bucket, or for the session, is not that of a key set later.
    text("session.token")
        .filter(token -> strength("session.token") >= strength("access.key"))
        .ifPresent(token -> keys.put(StorageKeys.TOKEN, token));
    return keys;
  }

  /** Goes through the credential providers as S3A does, as far as Lance can do the same. */
  private Map<String, String> identity() {
    Map<String, String> keys = keys();
    Optional<Value> providers = find(PROVIDERS).filter(setting -> !setting.text().isEmpty());
    if (providers.isEmpty()) {
      return keys;
    }
    boolean hasKey = keys.containsKey(StorageKeys.ACCESS_KEY);
    boolean triedEnvironment = false;
    for (String provider : providers.get().text().split("\\s*,\\s*", -1)) {
      String name = provider.substring(provider.lastIndexOf('.') + 1);
      if (name.equals("TemporaryAWSCredentialsProvider")) {
        if (hasKey && keys.containsKey(StorageKeys.TOKEN)) {
          return keys;
        }
      } else if (name.equals("SimpleAWSCredentialsProvider")) {
        if (hasKey) {
          keys.put(StorageKeys.TOKEN, "");
          return keys;
        }
      } else if (name.equals("EnvironmentVariableCredentialsProvider")) {
        if (System.getenv("AWS_ACCESS_KEY_ID") != null) {
          return Map.of();
        }
        triedEnvironment = true;
      } else if (name.matches("DefaultAWSCredentialsProviderChain|DefaultCredentialsProvider")
          || (name.equals("IAMInstanceCredentialsProvider") && triedEnvironment)) {
        return Map.of();
      } else if (!name.isEmpty()) {
        throw UnsupportedHadoopSettings.refusal(
            providers.get(),
            "names %s, which Lance cannot use".formatted(name),
            IDENTITY.replacements());
      }
    }
    throw UnsupportedHadoopSettings.refusal(
        providers.get(), "names only providers that find no key", IDENTITY.replacements());
  }

  private Map<String, String> region() {
    return text("endpoint.region").map(name -> Map.of(StorageKeys.REGION, name)).orElse(Map.of());
  }

  private Map<String, String> server(Optional<String> region) {
    boolean fips = flag("endpoint.fips", false);
    if (find("endpoint").isEmpty() && !fips) {
      return Map.of();
    }
    return new S3aEndpoint(
            text("endpoint").orElse(""),
            flag("connection.ssl.enabled", true),
            fips,
            flag("path.style.access", false))
        .options(bucket, region);
  }

  private Map<String, String> encryption() {
    Optional<Value> algorithm = find(ALGORITHM).filter(setting -> !setting.text().isEmpty());
    if (algorithm.isEmpty()) {
      Optional<Value> key = find(ENCRYPTION_KEY).filter(Value::isOption);
      if (key.isPresent() && !key.get().text().isEmpty()) {
        throw Refusal.invalidOption(
            "the option '%s' has no effect by itself. Give fs.s3a.encryption.algorithm too."
                .formatted(key.get().key()));
      }
      return Map.of();
    }
    Map<String, String> options = new HashMap<>();
    Optional<String> key = text(ENCRYPTION_KEY);
    String name = algorithm.get().text().toUpperCase(Locale.ROOT);
    switch (name) {
      case "AES256" -> options.put(StorageKeys.ENCRYPTION, name);
      case "SSE-KMS", "DSSE-KMS" -> {
        options.put(StorageKeys.ENCRYPTION, name.equals("SSE-KMS") ? "aws:kms" : "aws:kms:dsse");
        key.ifPresent(id -> options.put(StorageKeys.KMS_KEY, id));
      }
      case "SSE-C" -> {
        options.put(StorageKeys.ENCRYPTION, "sse-c");
        options.put(
            StorageKeys.CUSTOMER_KEY,
            key.orElseThrow(
                () ->
                    Refusal.invalidOption(
                        "the Hadoop setting '%s' is SSE-C, which needs a key. Set fs.s3a.encryption.key."
                            .formatted(algorithm.get().key()))));
      }
      default ->
          throw UnsupportedHadoopSettings.refusal(
              algorithm.get(),
              "is '%s', and Lance encrypts only with AES256, SSE-KMS, DSSE-KMS or SSE-C"
                  .formatted(algorithm.get().text()),
              ENCRYPTION.replacements());
    }
    return options;
  }

  /** The key that still holds if Lance's own option chooses the algorithm and names none. */
  private Map<String, String> kmsKey() {
    return text(ALGORITHM)
        .filter(name -> name.matches("(?i)D?SSE-KMS"))
        .flatMap(name -> text(ENCRYPTION_KEY))
        .map(id -> Map.of(StorageKeys.KMS_KEY, id))
        .orElse(Map.of());
  }

  private int strength(String name) {
    return find(name)
        .map(setting -> (setting.key().startsWith(ofBucket) ? 2 : 0) + (setting.isOption() ? 1 : 0))
        .orElse(0);
  }

  private boolean flag(String name, boolean fallback) {
    return text(name).map(Boolean::parseBoolean).orElse(fallback);
  }

  private Optional<String> text(String... names) {
    return find(names).map(Value::text).filter(text -> !text.isEmpty());
  }

  /** A setting under any of its names. The bucket's own wins, even if it is empty. */
  private Optional<Value> find(String... names) {
    return Stream.of(ofBucket, ofBucket + PREFIX, PREFIX)
        .flatMap(
            prefix ->
                Stream.of(names)
                    .flatMap(name -> hadoop.find(prefix + name).stream())
                    .sorted(Comparator.comparing(setting -> !setting.isOption())))
        .findFirst();
  }
}
