package dev.sparklance.storage;

import dev.sparklance.storage.HadoopSettings.Value;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Hadoop settings that decide one matter together, such as who signs the requests.
 *
 * @param keys a pattern for their names
 * @param replacements Lance's options, any of which decides it too
 */
record Matter(Pattern keys, List<String> replacements) {
  Matter(String keys, List<String> replacements) {
    this(Pattern.compile(keys), replacements);
  }

  /** Whether a key is a Hadoop option whose matter {@code chosen} decides in Lance's own words. */
  static boolean isOverruled(String key, Map<String, String> chosen) {
    return HadoopSettings.isOfAStore(key)
        && Stream.of(S3aSettings.MATTERS, AbfsSettings.MATTERS, GcsSettings.MATTERS)
            .flatMap(List::stream)
            .anyMatch(
                matter ->
                    StorageKeys.choosesAny(chosen, matter.replacements) && matter.covers(key));
  }

  boolean covers(String key) {
    return keys.matcher(key).matches();
  }

  /**
   * The session's settings fill in what {@code own} leaves open. Options replace what it says.
   *
   * @param settings those in force for the place
   */
  StorageOptions addTo(
      StorageOptions own, Stream<Value> settings, Supplier<StorageOptions> translation) {
    if (settings.anyMatch(setting -> setting.isOption() && covers(setting.key()))) {
      return translation.get().over(own);
    }
    return StorageKeys.choosesAny(own.entries(), replacements) ? own : own.over(translation.get());
  }
}
