package dev.sparklance.option;

import dev.sparklance.error.Refusal;
import dev.sparklance.storage.StorageOptions;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Tells which setting a key names, and catches the keys that nearly name one. */
public final class SettingKeys {
  private static final Map<String, Setting<?>> BY_SPELLING =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    Settings.all()
        .forEach(setting -> setting.spellings().forEach(key -> BY_SPELLING.put(key, setting)));
  }

  /** Options that Spark reads or adds itself, and the settings of Hadoop's file systems. */
  private static final Pattern SPARKS =
      Pattern.compile(
          "paths?|comment|collation|checkpointLocation|queryName|_?asyncProgressTracking\\w+|__.+"
              + "|(fs|dfs|hadoop|io|ipc|mapred|mapreduce|yarn)\\..+",
          Pattern.CASE_INSENSITIVE);

  /** The schema's own checks say what is wrong with a key that is nearly a declaration. */
  private static final Pattern SCHEMA =
      Pattern.compile(
          "(?-i:metadata)\\..+|.+\\.(lance[._-][a-z_-]+|arrow\\.[a-z0-9._-]+)",
          Pattern.CASE_INSENSITIVE);

  private SettingKeys() {}

  public static Optional<Setting<?>> find(String key) {
    return Optional.ofNullable(BY_SPELLING.get(key));
  }

  /** Whether a table property can give this setting. */
  public static boolean isProperty(Setting<?> setting) {
    return setting.reach() == Setting.Reach.TABLE || setting.reach() == Setting.Reach.CREATION;
  }

  /** Whether a key declares a column's type, or an entry of the schema's metadata. */
  static boolean describesSchema(String key) {
    return SCHEMA.matcher(key).matches();
  }

  /** Refuses an option that is no setting, unless something else acts on it. */
  static void refuseUnknown(String key) {

    if (SPARKS.matcher(key).matches() || describesSchema(key) || StorageOptions.accepts(key)) {

      return;
    }
    OtherFormats.refuseOption(key);
    refuseMisspelt(key, any -> true);
    throw Refusal.invalidOption(
        "There is no option '%s'. Leave it out, or write 'storage.%s' if it is for the object store."
            .formatted(key, key));
  }

  /** Refuses a key that is ours but for a slip. */
  static void refuseMisspelt(String key, Predicate<Setting<?>> among) {
    String typed = letters(key);
    BY_SPELLING.forEach(
        (spelling, setting) -> {
          String known = letters(spelling);
          int slips = known.length() < 5 ? 0 : known.length() < 10 ? 1 : 2;
          if (among.test(setting) && isWithin(slips, typed, known)) {
            throw Refusal.invalidOption(
                "There is no setting '%s'. Did you mean '%s'?".formatted(key, setting.key()));
          }
        });
  }

  private static boolean isWithin(int slips, String typed, String known) {
    boolean transposed =
        Arrays.equals(typed.chars().sorted().toArray(), known.chars().sorted().toArray());
    return new LevenshteinDistance(transposed ? 2 : slips).apply(typed, known) >= 0;
  }

  private static String letters(String key) {
    return key.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
  }
}
