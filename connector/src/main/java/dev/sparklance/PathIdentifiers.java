package dev.sparklance;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.WeakHashMap;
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
              setting ->
                  setting.reach() == Setting.Reach.CALL
                      || setting.equals(Settings.NANOS)
                      || setting.equals(Settings.MERGE_SCHEMA))
          .toList();

  /** By the part of an identifier that holds their token, for as long as a plan has that part. */
  private static final Map<String, StorageOptions> STORES = new WeakHashMap<>();

  /** Equal options get the same part, so that Spark's cache knows a table again. */
  private static final Map<StorageOptions, WeakReference<String>> PARTS = new WeakHashMap<>();

  private PathIdentifiers() {}

  static Identifier of(TableRef table, Options options) {
    List<String> parts = new ArrayList<>();
    LOAD_SETTINGS.forEach(
        setting ->
            Optional.ofNullable(options.call().get(setting.key()))
                .ifPresent(text -> parts.add(setting.key() + "=" + text)));
    if (!table.storage().equals(StorageOptions.NONE)) {
      parts.add(partFor(table.storage()));
    }
    return Identifier.of(parts.toArray(String[]::new), table.location().toString());
  }

  static TableRef table(Identifier identifier) {
    return TableRef.atPath(
        identifier.name(),
        Optional.ofNullable(entries(identifier).get(STORAGE))
            .map(token -> storage(identifier, STORAGE + "=" + token))
            .orElse(StorageOptions.NONE));
  }

  static Map<String, String> options(Identifier identifier) {
    Map<String, String> options = entries(identifier);
    options.remove(STORAGE);
    return options;
  }

  private static synchronized String partFor(StorageOptions storage) {
    WeakReference<String> known = PARTS.get(storage);
    String part = known == null ? null : known.get();
    if (part == null) {
      part = STORAGE + "=" + UUID.randomUUID();
      STORES.put(part, storage);
      // A put alone would keep the old key, which nothing else refers to.
      PARTS.remove(storage);
      PARTS.put(storage, new WeakReference<>(part));
    }
    return part;
  }

  private static synchronized StorageOptions storage(Identifier identifier, String part) {
    StorageOptions storage = STORES.get(part);
    if (storage == null) {
      throw Refusal.invalidOption(
          identifier::name, "the storage options that it was loaded with are gone. Load it again.");
    }
    return storage;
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
