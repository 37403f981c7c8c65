package dev.sparklance.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.error.Refusal;
import dev.sparklance.storage.HadoopSettings.Value;
import java.net.URLEncoder;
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

  private static final String KEYSTORE = "security.credential.provider.path";

  private static final Matter IDENTITY =
      matter(
          "access.key|secret.key|session.token|aws.credentials.provider|assumed.role.arn",
          StorageKeys.S3_IDENTITIES);
  private static final Matter SERVER =
      matter("endpoint|endpoint.fips", List.of("aws_endpoint_url_s3", StorageKeys.ENDPOINT));
  private static final Matter REGION = matter("endpoint.region", List.of(StorageKeys.REGION));
  private static final Matter ENCRYPTION =
      matter("(server-side-)?encryption.(algorithm|key)", List.of(StorageKeys.ENCRYPTION));
  private static final Matter PAYER = matter("requester.pays.enabled", List.of(StorageKeys.PAYER));

  private static final Matter PROXY =
      matter("proxy.(host|port|username|password|ssl.enabled)", List.of("proxy_url"));
  static final List<Matter> MATTERS = List.of(IDENTITY, SERVER, REGION, ENCRYPTION, PAYER, PROXY);

  /** The settings that act, beside those of the matters and those that a provider may read. */
  private static final List<String> ALSO_TRANSLATED =
      List.of("connection.ssl.enabled", "path.style.access", KEYSTORE);

  private final HadoopSettings hadoop;
  private final String ofBucket;
  private final String bucket;

  S3aSettings(HadoopSettings hadoop, String bucket) {
    this.bucket = bucket;
    this.ofBucket = PREFIX + "bucket." + bucket.toLowerCase(Locale.ROOT) + ".";
    this.hadoop =
        hadoop.withKeystores(
            hadoop
                .find(ofBucket + KEYSTORE)
                .or(() -> hadoop.find(PREFIX + KEYSTORE))
                .map(Value::text)
                .stream());
  }

  private static Matter matter(String names, List<String> replacements) {
    return new Matter("fs\\.s3a\\.(bucket\\..*\\.)?(" + names + ")", replacements);
  }

  StorageOptions addTo(StorageOptions own) {
    List<Value> inForce = hadoop.all().filter(this::isInForce).toList();
    StorageOptions all = IDENTITY.addTo(own, inForce.stream(), this::identity);
    if (StorageKeys.choosesAny(own.entries(), IDENTITY.replacements())) {
      all = all.over(new StorageOptions(keys()));
    }
    for (Value setting : inForce) {
      refuseIfUnsupported(setting, own.entries(), all.source() instanceof S3aProviders);
    }
    all = add(REGION, all, inForce, this::region);
    Optional<String> region = Optional.ofNullable(all.entries().get(StorageKeys.REGION));
    all = add(SERVER, all, inForce, () -> server(region));
    all =
        add(
            PAYER,
            all,
            inForce,
            () ->
                flag("requester.pays.enabled", false)
                    ? Map.of(StorageKeys.PAYER, "true")
                    : Map.of());

    all = add(PROXY, all, inForce, this::proxy);
    return add(ENCRYPTION, all, inForce, this::encryption).over(new StorageOptions(kmsKey()));
  }

  private static StorageOptions add(
      Matter matter,
      StorageOptions own,
      List<Value> inForce,
      Supplier<Map<String, String>> translation) {
    return matter.addTo(own, inForce.stream(), () -> new StorageOptions(translation.get()));
  }

  private boolean isInForce(Value setting) {
    String name = nameOf(setting);
    return setting.key().startsWith(PREFIX)
        && !name.startsWith("bucket.")
        && find(name).equals(Optional.of(setting));
  }

  private String nameOf(Value setting) {
    return setting.key().replace(ofBucket + PREFIX, "").replace(ofBucket, "").replace(PREFIX, "");
  }

  private void refuseIfUnsupported(Value setting, Map<String, String> own, boolean usesProviders) {
    String name = nameOf(setting);
    UnsupportedHadoopSettings.refuseForS3(PREFIX + name, setting, own);
    boolean acts =
        usesProviders
            || ALSO_TRANSLATED.contains(name)
            || (!name.startsWith("assumed.role")
                && MATTERS.stream().anyMatch(matter -> matter.covers(PREFIX + name)));
    if (setting.isOption()
        && !acts
        && HadoopSettings.matters(PREFIX + name)
        && !UnsupportedHadoopSettings.isKnownForS3(PREFIX + name)) {
      throw UnsupportedHadoopSettings.refusal(setting, "has no effect in Lance", List.of());
    }
  }

  private Map<String, String> proxy() {
    boolean secure = flag("proxy.ssl.enabled", false);
    String login =
        text("proxy.username")
            .map(user -> inUrl(user) + ":" + inUrl(text("proxy.password").orElse("")) + "@")
            .orElse("");
    String port =
        text("proxy.port")
            .filter(number -> !number.startsWith("-"))
            .orElse(flag("connection.ssl.enabled", true) ? "443" : "80");
    return text("proxy.host")
        .map(
            host ->
                Map.of(
                    "proxy_url",
                    "%s://%s%s:%s".formatted(secure ? "https" : "http", login, host, port)))
        .orElse(Map.of());
  }

  private static String inUrl(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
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

  /**
   * The providers that only read settings or the environment are followed here, so that a job with
   * those needs no hadoop-aws.
   */
  private StorageOptions identity() {
    Map<String, String> keys = keys();
    Value providers = find(PROVIDERS).filter(setting -> !setting.text().isEmpty()).orElse(null);
    if (providers == null) {
      return new StorageOptions(keys);
    }
    boolean hasKey = keys.containsKey(StorageKeys.ACCESS_KEY);
    boolean triedEnvironment = false;
    for (String provider : providers.text().split("\\s*,\\s*", -1)) {
      String name = provider.substring(provider.lastIndexOf('.') + 1);
      if (name.equals("TemporaryAWSCredentialsProvider")) {
        if (hasKey && keys.containsKey(StorageKeys.TOKEN)) {
          return new StorageOptions(keys);
        }
      } else if (name.equals("SimpleAWSCredentialsProvider")) {
        if (hasKey) {
          keys.put(StorageKeys.TOKEN, "");
          return new StorageOptions(keys);
        }
      } else if (name.equals("EnvironmentVariableCredentialsProvider")) {
        if (System.getenv("AWS_ACCESS_KEY_ID") != null) {
          return StorageOptions.NONE;
        }
        triedEnvironment = true;
      } else if (name.matches("Anonymous(AWS)?Credentials(Provider)?")) {
        return StorageOptions.ofOne(StorageKeys.SKIP_SIGNATURE, "true");
      } else if (!name.isEmpty()) {
        return providers(
            providers,
            name,
            name.matches("DefaultAWSCredentialsProviderChain|DefaultCredentialsProvider")
                || (name.equals("IAMInstanceCredentialsProvider") && triedEnvironment));
      }
    }
    throw UnsupportedHadoopSettings.refusal(
        providers, "names only providers that find no key", IDENTITY.replacements());
  }

  /**
   * {@code isLikeLances} says whether lance-core's own search would find what the provider does.
   */
  private StorageOptions providers(Value setting, String first, boolean isLikeLances) {
    if (isLikeLances) {
      return StorageOptions.NONE;
    } else if (HadoopSettings.hasClass(S3aProviders.FILE_SYSTEM)) {
      return new StorageOptions(
          Map.of(),
          new S3aProviders(
              hadoop.entries(), bucket, "Hadoop's %s (%s)".formatted(first, setting.key())));
    }
    throw UnsupportedHadoopSettings.refusal(
        setting,
        "names %s, which needs hadoop-aws among the job's jars".formatted(first),
        IDENTITY.replacements());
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
        .options(
            bucket,
            region,
            find("path.style.access").filter(Value::isOption).isPresent()
                || HadoopSettings.hasClass(S3aProviders.FILE_SYSTEM));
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
