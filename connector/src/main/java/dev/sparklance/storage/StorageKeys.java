package dev.sparklance.storage;

import dev.sparklance.error.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The names of Lance's storage options. Most have several, and Lance picks any if it is given two,
 * so each is kept under the one name that also stops Lance from looking in the environment.
 */
public final class StorageKeys {
  static final String ACCESS_KEY = "aws_access_key_id";
  static final String SECRET_KEY = "aws_secret_access_key";
  public static final String TOKEN = "aws_session_token";
  public static final String ENDPOINT = "aws_endpoint";
  static final String SKIP_SIGNATURE = "aws_skip_signature";
  public static final String REGION = "aws_region";
  static final String VIRTUAL_HOST = "aws_virtual_hosted_style_request";
  static final String ALLOW_HTTP = "allow_http";
  static final String ENCRYPTION = "aws_server_side_encryption";
  static final String KMS_KEY = "aws_sse_kms_key_id";
  static final String CUSTOMER_KEY = "aws_sse_customer_key_base64";

  static final String PAYER = "aws_request_payer";

  static final String AZURE_KEY = "azure_storage_account_key";
  static final String AZURE_TOKEN = "azure_storage_token";
  static final String AZURE_SAS = "azure_storage_sas_key";
  static final String AZURE_ENDPOINT = "azure_storage_endpoint";
  static final String EXPIRY = "expires_at_millis";
  static final String EXPIRY_MARGIN = "refresh_offset_millis";

  /** The options that a renewal replaces. */
  static final Set<String> RENEWED =
      Set.of(
          ACCESS_KEY,
          SECRET_KEY,
          TOKEN,
          AZURE_KEY,
          AZURE_TOKEN,
          AZURE_SAS,
          "google_storage_token",
          EXPIRY,
          EXPIRY_MARGIN);

  /** Each store's ways to sign in. Given several, Lance takes the earliest. */
  static final List<String> S3_IDENTITIES = List.of(SKIP_SIGNATURE, ACCESS_KEY);

  static final List<String> AZURE_IDENTITIES =
      List.of(
          "azure_skip_signature",
          "azure_fabric_session_token",
          AZURE_TOKEN,
          AZURE_KEY,
          "azure_federated_token_file",
          "azure_storage_client_secret",
          AZURE_SAS,
          "azure_use_azure_cli",
          "azure_msi_resource_id",
          "azure_object_id");

  static final List<String> GCS_IDENTITIES =
      List.of(
          "google_skip_signature",
          "google_storage_token",
          "google_service_account",
          "google_service_account_key",
          "google_application_credentials");

  /** In each list, a key keeps the later ones from acting. */
  private static final List<List<String>> RIVALS =
      List.of(
          AZURE_IDENTITIES,
          GCS_IDENTITIES,
          List.of("google_service_account_key", "google_service_account"),
          List.of("aws_endpoint_url_s3", ENDPOINT),
          List.of("azure_storage_use_emulator", AZURE_ENDPOINT));

  /** The options that act only together with another. */
  private static final Map<String, String> NEEDS =
      Map.of(
          ACCESS_KEY, SECRET_KEY,
          SECRET_KEY, ACCESS_KEY,
          KMS_KEY, ENCRYPTION,
          CUSTOMER_KEY, ENCRYPTION);

  /** The ways to sign in that Lance leaves to Amazon's SDK, which reads only the environment. */
  private static final Pattern ONLY_AS_VARIABLES =
      Pattern.compile("(aws_)?(profile|role_arn|web_identity_token_file|container_credentials_.*)");

  /** The options of the HTTP client, which Lance knows without a store's prefix. */
  private static final Set<String> CLIENT_KEYS =
      Set.of(
          words(
              """
              allow_http allow_invalid_certificates connect_timeout default_content_type http1_only
              http2_only http2_keep_alive_interval http2_keep_alive_timeout
              http2_keep_alive_while_idle http2_max_frame_size pool_idle_timeout
              pool_max_idle_per_host proxy_url proxy_ca_certificate proxy_excludes
              randomize_addresses timeout user_agent
              """));

  /** Each line has the name that we keep, and then the others. */
  private static final Map<String, List<String>> KEYS_BY_ALIAS =
      byAlias(
          """
          aws_access_key_id access_key_id
          aws_secret_access_key secret_access_key
          aws_session_token aws_token session_token token
          aws_region region
          aws_default_region default_region
          aws_endpoint aws_endpoint_url endpoint_url endpoint
          aws_endpoint_url_s3
          aws_virtual_hosted_style_request virtual_hosted_style_request
          aws_unsigned_payload unsigned_payload
          aws_checksum_algorithm checksum_algorithm
          aws_skip_signature skip_signature
          aws_copy_if_not_exists copy_if_not_exists
          aws_conditional_put conditional_put
          aws_disable_tagging disable_tagging
          aws_request_payer request_payer
          aws_server_side_encryption server_side_encryption
          aws_sse_kms_key_id sse_kms_key_id
          aws_sse_bucket_key_enabled sse_bucket_key_enabled
          aws_sse_customer_key_base64 sse_customer_key_base64
          azure_storage_account_name account_name
          azure_storage_account_key azure_storage_access_key azure_storage_master_key master_key \
            account_key access_key
          azure_storage_client_id azure_client_id client_id
          azure_storage_client_secret azure_client_secret client_secret
          azure_storage_tenant_id azure_storage_authority_id azure_tenant_id azure_authority_id \
            tenant_id authority_id
          azure_storage_authority_host azure_authority_host authority_host
          azure_storage_sas_key azure_storage_sas_token sas_key sas_token
          azure_storage_token bearer_token token
          azure_storage_use_emulator use_emulator
          azure_storage_endpoint azure_endpoint endpoint
          azure_msi_endpoint azure_identity_endpoint identity_endpoint msi_endpoint
          azure_object_id object_id
          azure_msi_resource_id msi_resource_id
          azure_federated_token_file federated_token_file
          azure_use_fabric_endpoint use_fabric_endpoint
          azure_use_azure_cli use_azure_cli
          azure_skip_signature skip_signature
          azure_disable_tagging disable_tagging
          azure_fabric_token_service_url fabric_token_service_url
          azure_fabric_workload_host fabric_workload_host
          azure_fabric_session_token fabric_session_token
          azure_fabric_cluster_identifier fabric_cluster_identifier
          google_service_account service_account google_service_account_path service_account_path
          google_service_account_key service_account_key
          google_application_credentials application_credentials
          google_base_url base_url
          google_skip_signature skip_signature
          google_storage_token
          """);

  private StorageKeys() {}

  /** The options of a store that a name in lower case stands for: "endpoint" is two stores'. */
  public static List<String> storeKeys(String name) {
    return KEYS_BY_ALIAS.getOrDefault(name, List.of());
  }

  /** The names under which to keep an option that was given under this one. */
  static List<String> canonical(String name) {
    String bare = name.replaceFirst("^(aws|azure|google)_", "");
    return KEYS_BY_ALIAS.getOrDefault(name, List.of(CLIENT_KEYS.contains(bare) ? bare : name));
  }

  /** Whether a key of {@code weaker}, if it stayed, would undo or spoil what was chosen. */
  static boolean contradicts(String key, Map<String, String> weaker, Map<String, String> chosen) {
    return switch (key) {
      // What was said beside one key, such as its token, does not hold for another.
      case TOKEN, SKIP_SIGNATURE ->
          chosen.containsKey(ACCESS_KEY) && !chosen.get(ACCESS_KEY).equals(weaker.get(ACCESS_KEY));
      case KMS_KEY, "aws_sse_bucket_key_enabled" -> "AES256".equals(chosen.get(ENCRYPTION));
      default ->
          RIVALS.stream()
              .filter(rivals -> rivals.contains(key))
              .anyMatch(
                  rivals ->
                      choosesAny(chosen, rivals.subList(rivals.indexOf(key) + 1, rivals.size())));
    };
  }

  /** Whether an option of Azure's can keep another from acting. */
  public static boolean overrulesOnAzure(String key) {
    return key.startsWith("azure_") && RIVALS.stream().anyMatch(rivals -> rivals.contains(key));
  }

  /** Whether any of these keys is given, other than to switch it off. */
  public static boolean choosesAny(Map<String, String> options, List<String> keys) {
    return keys.stream().anyMatch(key -> !options.getOrDefault(key, "false").equals("false"));
  }

  /**
   * Refuses options for S3 that lance-core would pass over, to sign with whatever identity the
   * machine has, or to write without the key.
   *
   * @param all the job's own options, with the environment's
   */
  public static void requireEffective(Map<String, String> chosen, Map<String, String> all) {
    for (Map.Entry<String, String> need : NEEDS.entrySet()) {
      if (chosen.containsKey(need.getKey()) && !all.containsKey(need.getValue())) {
        throw Refusal.invalidOption(
            "the storage option %s has no effect by itself. Give %s too."
                .formatted(need.getKey(), need.getValue()));
      }
    }
    for (String key : chosen.keySet()) {
      if (ONLY_AS_VARIABLES.matcher(key).matches() && !"true".equals(all.get("use_opendal"))) {
        throw Refusal.invalidOption(
            "the storage option %s has no effect in Lance. Give a key, or set the environment variable of that name."
                .formatted(key));
      }
    }
  }

  private static Map<String, List<String>> byAlias(String table) {
    Map<String, List<String>> keys = new HashMap<>();
    for (String[] names : table.lines().map(StorageKeys::words).toList()) {
      for (String name : names) {
        keys.merge(
            name, List.of(names[0]), (a, b) -> Stream.concat(a.stream(), b.stream()).toList());
      }
    }
    return Map.copyOf(keys);
  }

  private static String[] words(String text) {
    return text.strip().split("\\s+", -1);
  }

  /** The ways to sign in to the store of a scheme. */
  public static List<String> identities(String scheme) {
    return scheme.equals("s3")
        ? S3_IDENTITIES
        : scheme.equals("gs") ? GCS_IDENTITIES : AZURE_IDENTITIES;
  }
}
