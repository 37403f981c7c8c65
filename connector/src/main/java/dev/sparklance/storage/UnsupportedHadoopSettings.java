package dev.sparklance.storage;

import dev.sparklance.error.Refusal;
import dev.sparklance.spark.SessionSettings;
import dev.sparklance.storage.HadoopSettings.Value;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses the Hadoop settings that ask for an identity, store or encryption that Lance lacks. */
final class UnsupportedHadoopSettings {
  /**
   * Settings of one kind.
   *
   * @param keys a pattern for their names
   * @param replacements Lance's options, any of which decides the same matter; the last is
   *     suggested
   */
  private record Rule(String keys, String effect, List<String> replacements) {}

  private static final String IDENTITY = "who signs the requests";
  private static final String STORE = "where the requests go";
  private static final String ENCRYPTION = "how the data is encrypted";

  private static final List<Rule> S3 =
      List.of(
          new Rule(
              "fs.s3a.(delegation.token.binding|custom.signers|http.signer.enabled|access.grants.enabled|s3.client.factory.impl)",
              IDENTITY,
              StorageKeys.S3_IDENTITIES),
          new Rule("fs.s3a.accesspoint.(arn|required)", STORE, List.of(StorageKeys.ENDPOINT)),
          new Rule(
              "fs.s3a.proxy.(domain|workstation)",
              "how to sign in to the proxy",
              List.of("proxy_url")),
          new Rule("fs.s3a.encryption.context", ENCRYPTION, List.of()),
          // lance-core can send the header, but does not sign it on every request as Amazon
          // demands.
          new Rule("fs.s3a.acl.default", "who may read the data", List.of()));

  private static final List<Rule> AZURE =
      List.of(
          new Rule(
              "fs.azure.(.*delegation.token.*|secure.mode)",
              IDENTITY,
              suggesting(StorageKeys.AZURE_KEY, StorageKeys.AZURE_IDENTITIES)),
          new Rule("fs.azure.(encryption|client-provided-encryption).*", ENCRYPTION, List.of()));

  private static final List<Rule> GCS =
      List.of(
          new Rule(
              "(fs.gs|google.cloud).(auth.(impersonation|access.token|client|service.account.keyfile)|service.account|delegation.token|token.server).*",
              IDENTITY,
              suggesting("google_service_account", StorageKeys.GCS_IDENTITIES)),
          new Rule("fs.gs.encryption.*", ENCRYPTION, List.of()),
          new Rule("fs.gs.requester.pays.mode", "who pays", List.of()));

  /** Settings, as "key=value", that ask for nothing, or for what Hadoop does by default. */
  private static final Pattern HARMLESS =
      Pattern.compile("(?i).*=(false|disabled)|.*=.*\\.DefaultS3ClientFactory");

  private UnsupportedHadoopSettings() {}

  /** {@code name} is the setting's key without its bucket. */
  static void refuseForS3(String name, Value setting, Map<String, String> own) {
    refuse(S3, name, setting, own);
  }

  static boolean isKnownForS3(String name) {
    return S3.stream().anyMatch(rule -> name.matches(rule.keys()));
  }

  static void refuseForAzure(Value setting, Map<String, String> own) {
    refuse(AZURE, setting.key(), setting, own);
  }

  static void refuseForGcs(Value setting, Map<String, String> own) {
    refuse(GCS, setting.key(), setting, own);
  }

  /** The value stays out of the message, since it may be a secret. */
  static Refusal refusal(Value setting, String why, List<String> replacements) {
    return Refusal.invalidOption(
        "the Hadoop setting '%s' %s. %s, or have Lance ignore it by setting %s%s%s to an empty value."
            .formatted(
                setting.key(),
                why,
                replacements.isEmpty()
                    ? "Unset it"
                    : "Give Lance's own option, such as "
                        + StorageOptions.PREFIX
                        + replacements.get(replacements.size() - 1),
                setting.isOption() ? "" : SessionSettings.PREFIX,
                setting.isOption() ? "" : StorageOptions.PREFIX,
                setting.key()));
  }

  private static void refuse(
      List<Rule> rules, String name, Value setting, Map<String, String> own) {
    for (Rule rule : rules) {
      if (name.matches(rule.keys())
          && !HARMLESS.matcher(name + "=" + setting.text()).matches()
          && (setting.isOption() || !StorageKeys.choosesAny(own, rule.replacements()))) {
        throw refusal(
            setting,
            "decides %s, and Lance cannot follow it".formatted(rule.effect()),
            setting.isOption() ? List.of() : rule.replacements());
      }
    }
  }

  private static List<String> suggesting(String key, List<String> keys) {
    return Stream.concat(keys.stream(), Stream.of(key)).toList();
  }
}
