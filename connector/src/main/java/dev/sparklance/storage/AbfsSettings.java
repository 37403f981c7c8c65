package dev.sparklance.storage;

import dev.sparklance.error.Refusal;
import dev.sparklance.storage.HadoopSettings.Value;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A job's {@code fs.azure.*} settings for one container, as Lance spells them. */
final class AbfsSettings {
  private static final String PREFIX = "fs.azure.";
  private static final Pattern OF_ONE_ACCOUNT = Pattern.compile(".*\\.(dfs|blob)\\..+");

  private static final Matter IDENTITY =
      new Matter(
          "fs\\.azure\\.(account\\.(key|auth|oauth)|sas\\.).*", StorageKeys.AZURE_IDENTITIES);
  private static final Matter SERVER =
      new Matter("fs\\.azure\\.abfs\\.endpoint.*", List.of(StorageKeys.AZURE_ENDPOINT));
  static final List<Matter> MATTERS = List.of(IDENTITY, SERVER);

  private final HadoopSettings hadoop;
  private final String container;
  private final String host;

  /**
   * {@code authority} is a container, with its account's host unless {@code own} names the account.
   */
  AbfsSettings(HadoopSettings hadoop, String authority, StorageOptions own) {
    this.hadoop = hadoop.withKeystores(Stream.empty());
    String place = authority.toLowerCase(Locale.ROOT);
    container = StringUtils.substringBefore(place, '@');
    String account =
        place.contains("@")
            ? StringUtils.substringAfter(place, '@')
            : own.entries().getOrDefault("azure_storage_account_name", "");
    host = account.contains(".") ? account : account + ".dfs.core.windows.net";
  }

  StorageOptions addTo(StorageOptions own) {
    inForce().forEach(setting -> UnsupportedHadoopSettings.refuseForAzure(setting, own.entries()));
    return SERVER.addTo(IDENTITY.addTo(own, inForce(), this::identity), inForce(), this::server);
  }

  private StorageOptions identity() {
    Value type = find("account.auth.type").orElse(null);
    if (type == null || type.text().equalsIgnoreCase("SharedKey")) {
      return find("account.keyprovider")
          .map(setting -> provider(setting, false))
          .or(
              () ->
                  find("account.key")
                      .map(key -> StorageOptions.ofOne(StorageKeys.AZURE_KEY, key.text())))
          .orElse(StorageOptions.NONE);
    } else if (type.text().matches("(?i)OAuth|Custom")) {
      return provider(type, true);
    } else if (!type.text().equalsIgnoreCase("SAS")) {
      throw refusal(
          type,
          "is '%s', and Lance signs in only by SharedKey, SAS, OAuth or Custom"
              .formatted(type.text()));
    }
    Value signer = find("sas.token.provider.type").orElse(null);
    if (signer != null && !signer.text().endsWith(".FixedSASTokenProvider")) {
      throw refusal(signer, "signs each request apart, and Lance takes one token for all");
    }
    return StorageOptions.ofOne(
        StorageKeys.AZURE_SAS,
        find("sas.fixed.token")
            .orElseThrow(() -> refusal(type, "is SAS, but fs.azure.sas.fixed.token is not set"))
            .text());
  }

  private StorageOptions provider(Value setting, boolean givesTokens) {
    if (!HadoopSettings.hasClass(AbfsProvider.CONFIGURATION)) {
      throw refusal(setting, "needs hadoop-azure, which is not among the job's jars");
    }
    return new StorageOptions(
        Map.of(),
        new AbfsProvider(
            hadoop.entries(), host, givesTokens, "Hadoop's provider for " + setting.key()));
  }

  private StorageOptions server() {
    return find("abfs.endpoint")
        .map(
            address ->
                StorageOptions.ofOne(
                    StorageKeys.AZURE_ENDPOINT,
                    "https://%s/%s"
                        .formatted(address.text(), StringUtils.substringBefore(host, '.'))))
        .orElse(StorageOptions.NONE);
  }

  private Stream<Value> inForce() {
    return hadoop
        .all()
        .filter(
            setting ->
                setting.key().startsWith(PREFIX)
                    && (!OF_ONE_ACCOUNT.matcher(setting.key()).matches()
                        || setting.key().endsWith("." + host)));
  }

  private Optional<Value> find(String name) {
    return Stream.of("." + container + "." + host, "." + host, "")
        .flatMap(suffix -> hadoop.find(PREFIX + name + suffix).stream())
        .findFirst()
        .filter(setting -> !setting.text().isEmpty());
  }

  private static Refusal refusal(Value setting, String why) {
    return UnsupportedHadoopSettings.refusal(setting, why, List.of(StorageKeys.AZURE_KEY));
  }
}
