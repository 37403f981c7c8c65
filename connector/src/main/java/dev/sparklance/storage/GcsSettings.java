package dev.sparklance.storage;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.HadoopSettings.Value;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A job's {@code fs.gs.*} and {@code google.cloud.auth.*} settings, as Lance spells them. */
final class GcsSettings {
  private static final Matter IDENTITY =
      new Matter("(fs\\.gs|google\\.cloud)\\.auth\\..*", StorageKeys.GCS_IDENTITIES);
  private static final Matter SERVER =
      new Matter("fs\\.gs\\.storage\\.root\\.url", List.of("google_base_url"));
  static final List<Matter> MATTERS = List.of(IDENTITY, SERVER);

  private static final StorageOptions ANONYMOUS =
      StorageOptions.ofOne("google_skip_signature", "true");

  private final HadoopSettings hadoop;

  GcsSettings(HadoopSettings hadoop) {
    this.hadoop = hadoop.withKeystores(Stream.empty());
  }

  StorageOptions addTo(StorageOptions own) {
    hadoop.all().forEach(setting -> UnsupportedHadoopSettings.refuseForGcs(setting, own.entries()));
    return SERVER.addTo(
        IDENTITY.addTo(own, hadoop.all(), this::identity), hadoop.all(), this::server);
  }

  /**
   * The connector has had {@code auth.type} since its release 3. Before, it took whichever key was
   * set.
   */
  private StorageOptions identity() {
    Value type = auth("type").orElse(null);
    if (type == null) {
      return auth("null.enable")
          .filter(flag -> Boolean.parseBoolean(flag.text()))
          .map(flag -> ANONYMOUS)
          .or(this::givenKey)
          .or(this::keyFile)
          .orElse(StorageOptions.NONE);
    }
    return switch (type.text().toUpperCase(Locale.ROOT)) {
      case "COMPUTE_ENGINE", "APPLICATION_DEFAULT" -> StorageOptions.NONE;
      case "UNAUTHENTICATED" -> ANONYMOUS;
      case "SERVICE_ACCOUNT_JSON_KEYFILE" ->
          keyFile().orElseThrow(() -> refusal(type, "asks for a key file, but none is set"));
      default ->
          throw refusal(type, "is '%s', by which Lance cannot sign in".formatted(type.text()));
    };
  }

  private Optional<StorageOptions> keyFile() {
    return auth("service.account.json.keyfile")
        .map(file -> StorageOptions.ofOne("google_service_account", file.text()));
  }

  private Optional<StorageOptions> givenKey() {
    return auth("service.account.private.key")
        .map(
            key ->
                StorageOptions.ofOne(
                    "google_service_account_key",
                    JsonNodeFactory.instance
                        .objectNode()
                        .put("private_key", key.text().replace("\\n", "\n"))
                        .put(
                            "private_key_id",
                            auth("service.account.private.key.id").map(Value::text).orElse(""))
                        .put(
                            "client_email",
                            auth("service.account.email")
                                .orElseThrow(
                                    () ->
                                        refusal(key, "needs fs.gs.auth.service.account.email too"))
                                .text())
                        .toString()));
  }

  private StorageOptions server() {
    return hadoop
        .find("fs.gs.storage.root.url")
        .map(url -> url.text().replaceFirst("/$", ""))
        .filter(url -> !url.isEmpty() && !url.equals("https://storage.googleapis.com"))
        .map(url -> StorageOptions.ofOne("google_base_url", url))
        .orElse(StorageOptions.NONE);
  }

  private Optional<Value> auth(String name) {
    return hadoop
        .find("fs.gs.auth." + name)
        .or(() -> hadoop.find("google.cloud.auth." + name))
        .filter(setting -> !setting.text().isEmpty());
  }

  private static Refusal refusal(Value setting, String why) {
    return UnsupportedHadoopSettings.refusal(setting, why, List.of("google_service_account"));
  }
}
