package dev.sparklance.option;

import dev.sparklance.error.Refusal;
import dev.sparklance.spark.SessionSettings;
import dev.sparklance.storage.StorageOptions;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.internal.SQLConf;

/** The settings of one call, checked: its options over the session's over the table's. */
public record Options(
    Map<String, String> call, Map<String, String> session, Map<String, String> table)
    implements Serializable {

  /** The given options over the active session's settings. */
  public static Options of(Map<String, String> options) {
    return new Options(checkCall(options), checkSession(), Map.of());
  }

  /**
   * For the rules that see other formats' statements too, which a bad setting of ours must not
   * fail.
   */
  public static boolean isOnInSession(Setting<Boolean> flag) {
    return SessionSettings.under(SessionSettings.PREFIX).entrySet().stream()
        .anyMatch(
            entry ->
                entry.getKey().equalsIgnoreCase(flag.key())
                    && Boolean.parseBoolean(entry.getValue().strip()));
  }

  /** These settings, over a table's properties. */
  public Options withTable(Map<String, String> properties) {
    Map<String, String> known = new HashMap<>();
    properties.forEach(
        (key, text) ->
            SettingKeys.find(key)
                .filter(setting -> SettingKeys.isProperty(setting) && !isTruncation(setting, text))
                .ifPresent(setting -> known.put(setting.key(), text)));
    return new Options(call, session, Map.copyOf(known)).withinMaxRecords();
  }

  /** Spark's limit on a file's rows holds beside ours, unless this call gives only ours. */
  private Options withinMaxRecords() {
    long most =
        given(Settings.MAX_RECORDS_PER_FILE)
            .orElseGet(
                () ->
                    given(Settings.MAX_ROWS_PER_FILE).isPresent()
                        ? 0
                        : SQLConf.get().maxRecordsPerFile());
    return most > 0 && most < get(Settings.MAX_ROWS_PER_FILE)
        ? with(Settings.MAX_ROWS_PER_FILE, most)
        : this;
  }

  /** These settings, as if the call had given one more. */
  public Options with(Setting<?> setting, Object value) {
    Map<String, String> more = new HashMap<>(call);
    more.put(setting.key(), value.toString());
    return new Options(Map.copyOf(more), session, table);
  }

  /** These settings, as if the call had left some out. */
  public Options without(List<Setting<?>> settings) {
    Map<String, String> fewer = new HashMap<>(call);
    settings.forEach(setting -> fewer.remove(setting.key()));
    return new Options(Map.copyOf(fewer), session, table);
  }

  /** The value of a setting that has a default. */
  public <T> T get(Setting<T> setting) {
    return find(setting).orElseThrow();
  }

  public <T> Optional<T> find(Setting<T> setting) {
    return Stream.of(call, session, table)
        .flatMap(layer -> Stream.ofNullable(layer.get(setting.key())))
        .findFirst()
        .map(setting::parse)
        .or(setting::fallback);
  }

  /** The value only if this very call gave it. */
  public <T> Optional<T> given(Setting<T> setting) {
    return Optional.ofNullable(call.get(setting.key())).map(setting::parse);
  }

  /** The value only if this call or the table gave it, rather than the session. */
  public <T> Optional<T> own(Setting<T> setting) {
    return given(setting)
        .or(() -> Optional.ofNullable(table.get(setting.key())).map(setting::parse));
  }

  /** Refuses a table property that is a bad value, misspelt, another format's, or a secret. */
  public static void checkProperty(String key, String text) {
    if (StorageOptions.isStorageKey(key)) {
      throw Refusal.invalidOption(
          "'%s' cannot be a table property, where anyone could read it. Set it on the catalog, or as spark.lance.storage.*."
              .formatted(key));
    }
    OtherFormats.refuseProperty(key);
    Optional<Setting<?>> setting = SettingKeys.find(key).filter(SettingKeys::isProperty);
    setting.ifPresentOrElse(
        known -> checkShared(known, text),
        () -> SettingKeys.refuseMisspelt(key, SettingKeys::isProperty));
  }

  /**
   * Refuses one of CREATE TABLE's OPTIONS that is not also a table property, as it would be lost.
   */
  public static void checkTableOption(String key) {
    SettingKeys.find(key)
        .ifPresentOrElse(
            setting -> {
              if (!SettingKeys.isProperty(setting)) {
                throw Refusal.invalidOption(
                    "'%s' cannot be among a table's OPTIONS. Give it to the read or write itself, as in INSERT INTO t WITH (...)."
                        .formatted(key));
              }
            },
            () -> SettingKeys.refuseUnknown(key));
  }

  private static Map<String, String> checkCall(Map<String, String> options) {
    Map<String, String> known = new HashMap<>();
    options.forEach(
        (key, text) -> {
          Setting<?> setting = SettingKeys.find(key).orElse(null);
          if (text == null) {
            return;
          }
          if (setting == null) {
            SettingKeys.refuseUnknown(key);
          } else {
            setting.parse(text);
            String other = known.put(setting.key(), text);
            if (other != null && !other.equals(text)) {
              throw Refusal.invalidOption(
                  "The setting '%s' is given twice, as '%s' and as '%s'. Give one."
                      .formatted(setting.key(), other, text));
            }
          }
        });
    return Map.copyOf(known);
  }

  private static Map<String, String> checkSession() {
    Map<String, String> known = new HashMap<>();
    SessionSettings.under(SessionSettings.PREFIX)
        .forEach(
            (key, text) -> {
              if (key.startsWith(StorageOptions.PREFIX)) {
                return;
              }
              Setting<?> setting = SettingKeys.find(key).orElse(null);
              if (setting == null) {

                SettingKeys.refuseMisspelt(key, any -> true);
                throw Refusal.invalidOption(
                    "There is no setting '%s%s'. Unset it.".formatted(SessionSettings.PREFIX, key));
              }
              checkShared(setting, text);
              known.put(setting.key(), text);
            });
    return Map.copyOf(known);
  }

  /** Checks a value that would apply to more than one call. */
  private static void checkShared(Setting<?> setting, String text) {
    setting.parse(text);
    if (setting.reach() == Setting.Reach.CALL || isTruncation(setting, text)) {
      throw Refusal.invalidOption(
          "'%s=%s' applies to one call only. Give it as an option of that read or write."
              .formatted(setting.key(), text));
    }
  }

  private static boolean isTruncation(Setting<?> setting, String text) {
    return setting.equals(Settings.NANOS) && text.strip().equalsIgnoreCase("truncate");
  }
}
