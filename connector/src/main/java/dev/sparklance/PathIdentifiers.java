package dev.sparklance;

import dev.sparklance.engine.TableRef;
import dev.sparklance.option.Options;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.option.StorageOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.connector.catalog.Identifier;

/**
 * Carries a call's options to {@link PathCatalog}, which Spark gives only an identifier, rebuilt
 * from its strings. Those are printed in plans, so storage options travel as an opaque token.
 */
final class PathIdentifiers {
  private static final String STORAGE = "storage";

  /** The settings that change what table is loaded. The rest reach the scan or the write. */
  private static final List<Setting<?>> LOAD_SETTINGS =
      Settings.all().stream()
          .filter(
              setting -> setting.reach() == Setting.Reach.CALL || setting.equals(Settings.NANOS))
          .toList();

  private static final Map<StorageOptions, String> TOKENS = new ConcurrentHashMap<>();
  private static final Map<String, StorageOptions> STORES = new ConcurrentHashMap<>();

  private PathIdentifiers() {}

  static Identifier of(TableRef table, Options options) {
    List<String> parts = new ArrayList<>();
    LOAD_SETTINGS.forEach(
        setting ->
            Optional.ofNullable(options.call().get(setting.key()))
                .ifPresent(text -> parts.add(setting.key() + "=" + text)));
    if (!table.storage().equals(StorageOptions.NONE)) {
      String token =
          TOKENS.computeIfAbsent(table.storage(), storage -> UUID.randomUUID().toString());
      STORES.put(token, table.storage());
      parts.add(STORAGE + "=" + token);
    }
    return Identifier.of(parts.toArray(String[]::new), table.location().toString());
  }

  static TableRef table(Identifier identifier) {
    return TableRef.atPath(
        identifier.name(),
        STORES.getOrDefault(entries(identifier).getOrDefault(STORAGE, ""), StorageOptions.NONE));
  }

  static Map<String, String> options(Identifier identifier) {
    Map<String, String> options = entries(identifier);
    options.remove(STORAGE);
    return options;
  }

  private static Map<String, String> entries(Identifier identifier) {
    Map<String, String> entries = new HashMap<>();
    for (String part : identifier.namespace()) {
      String[] pair = part.split("=", 2);
      entries.put(pair[0], pair[pair.length - 1]);
    }
    return entries;
  }
}
