package dev.sparklance.storage;

import dev.sparklance.spark.SessionSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkEnv;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;
import scala.Option;

/**
 * A job's Hadoop settings for object stores. They travel untranslated in {@link StorageOptions},
 * since a table's blobs may lie in other buckets, which have settings of their own.
 */
public final class HadoopSettings {
  /** Sets the session's settings apart from those given as options. */
  private static final String OF_SESSION = "spark.hadoop.";

  static final String KEYSTORE = "hadoop.security.credential.provider.path";

  private static final List<String> PREFIXES =
      List.of("fs.s3a.", "fs.azure.", "fs.gs.", "google.cloud.auth.", KEYSTORE);

  /** How Hadoop's own clients buffer, retry and commit, which changes no result of ours. */
  private static final Pattern TUNING =
      Pattern.compile(
          """
          fs\\.(s3a|azure|gs)\\.(impl|attempts|audit|block|buffer|bulk|change|committer\
          |connection(?!\\.ssl)|directory|downgrade|etag|executor|experimental|fast|input|inputstream\
          |list|max|multiobjectdelete|multipart|outputstream|paging|performance|prefetch|readahead\
          |retry|select|socket|ssl|threads|user|vectored)(\\..*)?|fs\\.s3a\\.bucket\\.probe\
          """);

  /**
   * A setting that is there, if only to be empty.
   *
   * @param isOption whether it was given to Lance, rather than to the whole session
   */
  record Value(String key, String text, boolean isOption) {}

  private final Map<String, String> entries;

  HadoopSettings(Map<String, String> entries) {
    this.entries = entries;
  }

  /** Whether the job has a class of Hadoop's client for a store. */
  static boolean hasClass(String name) {
    return Utils.classIsLoadable(name);
  }

  Map<String, String> entries() {
    Map<String, String> ofHadoop = new HashMap<>(entries);
    ofHadoop.keySet().removeIf(key -> !isEntry(key));
    return ofHadoop;
  }

  /** These settings over those that this JVM has for Hadoop. */
  Configuration configuration() {
    Option<SparkSession> session = session();
    Configuration conf =
        session.isDefined()
            ? new Configuration(session.get().sparkContext().hadoopConfiguration())
            : SparkHadoopUtil.get().newConfiguration(SparkEnv.get().conf());
    conf.setClassLoader(Utils.getContextOrSparkClassLoader());
    keys().forEach(key -> find(key).ifPresent(setting -> conf.set(key, setting.text())));
    return conf;
  }

  /**
   * With what the job's keystores hold, after {@code first}. As in Hadoop, that beats the session's
   * plain settings.
   */
  HadoopSettings withKeystores(Stream<String> first) {
    String paths =
        Stream.concat(first, find(KEYSTORE).map(Value::text).stream())
            .filter(path -> !path.isEmpty())
            .collect(Collectors.joining(","));
    if (paths.isEmpty()) {
      return this;
    }
    Map<String, String> all = new HashMap<>(entries);
    Keystores.entries(paths, this).forEach((key, secret) -> all.put(OF_SESSION + key, secret));
    return new HadoopSettings(all);
  }

  public static String defaultFileSystem() {
    Configuration shared = SparkSession.active().sparkContext().hadoopConfiguration();
    String key = "fs.defaultFS";
    String root = SessionSettings.conf().getConfString(key, shared.get(key));
    return root == null || root.isBlank() ? "file:///" : root.strip();
  }

  static StorageOptions ofSession() {
    Map<String, String> settings = new HashMap<>();
    Option<SparkSession> session = session();
    if (session.isDefined()) {
      Configuration shared = session.get().sparkContext().hadoopConfiguration();
      for (Map.Entry<String, String> setting : shared) {
        if (matters(setting.getKey())) {
          settings.put(setting.getKey(), shared.get(setting.getKey(), ""));
        }
      }
    }
    SessionSettings.under("")
        .forEach(
            (key, value) -> {
              if (matters(key)) {
                settings.put(key, value);
              }
            });
    // Spark copies the environment's token here, and leaves it when the job sets a key of its own.
    if (!Objects.equals(settings.get("fs.s3a.access.key"), System.getenv("AWS_ACCESS_KEY_ID"))) {
      settings.remove("fs.s3a.session.token", System.getenv("AWS_SESSION_TOKEN"));
    }
    // It also copies the endpoint for all of Amazon's services, which the one for S3 overrules.
    if (System.getenv("AWS_ENDPOINT_URL_S3") != null) {
      settings.remove("fs.s3a.endpoint", System.getenv("AWS_ENDPOINT_URL"));
    }
    Map<String, String> entries = new HashMap<>();
    settings.forEach((key, value) -> entries.put(OF_SESSION + key.toLowerCase(Locale.ROOT), value));
    return new StorageOptions(entries);
  }

  static boolean isOfAStore(String key) {
    return PREFIXES.stream().anyMatch(key::startsWith);
  }

  /** Whether a key of {@link StorageOptions} is Hadoop's. */
  static boolean isEntry(String key) {
    return key.startsWith(OF_SESSION) || isOfAStore(key);
  }

  Optional<Value> find(String key) {
    return Optional.ofNullable(entries.get(key))
        .map(text -> new Value(key, text.strip(), true))
        .or(
            () ->
                Optional.ofNullable(entries.get(OF_SESSION + key))
                    .map(text -> new Value(key, text.strip(), false)));
  }

  /** The settings in force that are neither empty nor mere tuning. */
  Stream<Value> all() {
    return keys()
        .filter(HadoopSettings::matters)
        .sorted()
        .flatMap(key -> find(key).stream())
        .filter(value -> !value.text().isEmpty());
  }

  private Stream<String> keys() {
    return entries.keySet().stream()
        .filter(HadoopSettings::isEntry)
        .map(key -> key.startsWith(OF_SESSION) ? key.substring(OF_SESSION.length()) : key)
        .distinct();
  }

  private static Option<SparkSession> session() {
    return SparkSession.getActiveSession().orElse(SparkSession::getDefaultSession);
  }

  static boolean matters(String key) {
    return isOfAStore(key) && !TUNING.matcher(key).matches();
  }
}
