package dev.sparklance.storage;

import dev.sparklance.error.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;

/** The settings for object stores that Hadoop's credential providers hold, such as a JCEKS file. */
final class Keystores {
  private static final int MOST_KEPT = 32;

  /** A key that was changed in its keystore is found after this long. */
  private static final Duration KEPT_FOR = Duration.ofMinutes(5);

  private record Read(Map<String, String> entries, Instant at) {}

  private static final Map<String, Read> KEPT = new LRUMap<>(MOST_KEPT);

  private Keystores() {}

  /** {@code paths} are joined by commas, and the first that has a name wins. */
  static synchronized Map<String, String> entries(String paths, HadoopSettings job) {
    Read known = KEPT.get(paths);
    if (known == null || known.at().plus(KEPT_FOR).isBefore(Instant.now())) {
      known = new Read(read(paths, job.configuration()), Instant.now());
      KEPT.put(paths, known);
    }
    return known.entries();
  }

  private static Map<String, String> read(String paths, Configuration conf) {
    conf.set(HadoopSettings.KEYSTORE, paths);
    Map<String, String> entries = new HashMap<>();
    try {
      for (CredentialProvider keystore : CredentialProviderFactory.getProviders(conf)) {
        for (String name : keystore.getAliases()) {
          if (HadoopSettings.matters(name)) {
            entries.putIfAbsent(
                name, new String(keystore.getCredentialEntry(name).getCredential()));
          }
        }
      }
    } catch (IOException e) {
      throw Refusal.invalidOption(
              "the keystore %s cannot be read: %s. Check its path and its password."
                  .formatted(paths, e.getMessage()))
          .causedBy(e);
    }
    return entries;
  }
}
