package dev.sparklance.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.sparklance.testing.LanceTest;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Lance is told about a store. No test here sends a request. */
class StorageOptionsTest extends LanceTest {
  private static final String S3 = "s3a://lake/t";
  private static final String AZURE = "abfss://lake@mine.dfs.core.windows.net/t";
  private static final String KEYS = "fs.s3a.access.key=id fs.s3a.secret.key=secret";

  @ParameterizedTest
  @CsvSource({
    "storage.endpoint_url, aws_endpoint",
    "AWS_ENDPOINT_URL, aws_endpoint",
    "storage.token, aws_session_token",
    "storage.aws_allow_http, allow_http",
    "storage.sse_kms_key_id, aws_sse_kms_key_id",
    "azure_storage_sas_token, azure_storage_sas_key",
    "storage.master_key, azure_storage_account_key",
    "storage.service_account_path, google_service_account"
  })
  void anOptionBeatsTheSessionsUnderAnyName(String alias, String key) {
    set("spark.lance.storage." + key + "=weaker");
    assertThat(told(S3, alias + "=stronger"))
        .containsEntry(key, "stronger")
        .doesNotContainValue("weaker");
  }

  @ParameterizedTest
  @CsvSource({
    "aws_access_key_id=id aws_secret_access_key=secret, aws_session_token",
    "aws_access_key_id=id aws_secret_access_key=secret, aws_skip_signature",
    "aws_endpoint=mine, aws_endpoint_url_s3",
    "aws_server_side_encryption=AES256, aws_sse_kms_key_id",
    "azure_storage_sas_token=mine, azure_storage_account_key",
    "google_service_account_key=mine, google_service_account"
  })
  void aWeakerOptionThatWouldUndoAChoiceIsLeftOut(String options, String rival) {
    set("spark.lance.storage." + rival + "=true");
    assertThat(told(S3, "")).containsKey(rival);
    assertThat(told(S3, options)).doesNotContainKey(rival);
  }

  @Test
  void optionsThatLanceWouldPassOverAreRefused() {
    assertFails(() -> table(S3, "aws_sse_kms_key_id=k").storageMap()).contains("server_side");
    assertFails(() -> table(S3, "aws_role_arn=r").storageMap()).contains("aws_role_arn");
    assertFails(() -> table(S3, "aws_access_key_id=id").storageMap())
        .contains("s3://lake/t", "aws_secret_access_key");
    assertFails(() -> told(S3, "aws_endpoint=a aws_endpoint_url=b")).contains("given twice");
  }

  @ParameterizedTest
  @CsvSource({
    "bucket.vpce-1a2b-5e6f.s3.eu-west-2.vpce.amazonaws.com, eu-west-2,"
        + " https://bucket.vpce-1a2b-5e6f.s3.eu-west-2.vpce.amazonaws.com",
    "https://vpce-1a2b.s3.cn-north-1.vpce.amazonaws.com.cn, cn-north-1,"
        + " https://vpce-1a2b.s3.cn-north-1.vpce.amazonaws.com.cn",
    "s3.cn-northwest-1.amazonaws.com.cn, cn-northwest-1,"
        + " https://s3.cn-northwest-1.amazonaws.com.cn",
    "s3-fips.us-gov-west-1.amazonaws.com, us-gov-west-1,"
        + " https://lake.s3-fips.us-gov-west-1.amazonaws.com",
    "s3-fips.dualstack.us-east-2.amazonaws.com, us-east-2,"
        + " https://lake.s3-fips.dualstack.us-east-2.amazonaws.com",
    "s3.dualstack.ap-south-1.amazonaws.com, ap-south-1,"
        + " https://s3.dualstack.ap-south-1.amazonaws.com",
    "s3-eu-west-1.amazonaws.com, eu-west-1, ''",
    "s3.amazonaws.com, , ''"
  })
  void theRegionComesFromTheHost(String endpoint, String region, String url) {
    set("fs.s3a.endpoint=" + endpoint);
    assertThat(told(S3, "").get("aws_region")).isEqualTo(region);
    assertThat(told(S3, "")).containsEntry("aws_endpoint", url);
    set("fs.s3a.endpoint.region=chosen");
    assertThat(told(S3, "")).containsEntry("aws_region", "chosen");
  }

  @Test
  void theFipsFlagChoosesTheServer() {
    set("fs.s3a.endpoint.fips=true fs.s3a.endpoint.region=us-west-2");
    assertThat(told(S3, ""))
        .contains(
            entry("aws_endpoint", "https://lake.s3-fips.us-west-2.amazonaws.com"),
            entry("aws_virtual_hosted_style_request", "true"));
  }

  @Test
  void anEmptySettingOfABucketClearsTheGlobalOne() {
    set("fs.s3a.endpoint=http://127.0.0.1:1 fs.s3a.encryption.algorithm=AES256");
    set("fs.s3a.bucket.lake.endpoint= fs.s3a.bucket.lake.encryption.algorithm=");
    assertThat(told(S3, "")).containsOnly(entry("aws_endpoint", ""));
    assertThat(table(S3, "").storageMap()).doesNotContainKey("aws_endpoint");
    assertThat(told("s3a://other/t", "")).containsEntry("aws_endpoint", "http://127.0.0.1:1");
  }

  @ParameterizedTest
  @CsvSource({
    "fs.s3a.encryption.algorithm=AES256, AES256, ,",
    "fs.s3a.encryption.algorithm=sse-kms fs.s3a.encryption.key=k, aws:kms, k,",
    "fs.s3a.encryption.algorithm=DSSE-KMS, aws:kms:dsse, ,",
    "fs.s3a.server-side-encryption-algorithm=SSE-C fs.s3a.server-side-encryption.key=k, sse-c, , k",
    "fs.s3a.encryption.algorithm=AES256 fs.s3a.bucket.lake.server-side-encryption-algorithm=SSE-KMS"
        + " fs.s3a.bucket.lake.server-side-encryption.key=k, aws:kms, k,"
  })
  void encryptionIsTranslated(String settings, String algorithm, String kmsKey, String ownKey) {
    Map<String, String> asOptions = told(S3, settings);
    set(settings);
    assertThat(told(S3, "")).isEqualTo(asOptions);
    assertThat(asOptions.get("aws_server_side_encryption")).isEqualTo(algorithm);
    assertThat(asOptions.get("aws_sse_kms_key_id")).isEqualTo(kmsKey);
    assertThat(asOptions.get("aws_sse_customer_key_base64")).isEqualTo(ownKey);
  }

  @Test
  void hadoopsKmsKeyJoinsLancesChoiceOfKms() {
    set("fs.s3a.encryption.algorithm=SSE-KMS fs.s3a.encryption.key=k");
    assertThat(told(S3, "aws_server_side_encryption=aws:kms")).containsValue("k");
    assertThat(told(S3, "aws_server_side_encryption=AES256")).doesNotContainValue("k");
  }

  @Test
  void aBucketsNameMayHoldDotsAndHadoopsWords() {
    set("fs.s3a.bucket.acme.audit.access.key=id");
    assertThat(told("s3a://acme.audit/t", "fs.s3a.bucket.acme.audit.threads.max=9"))
        .containsEntry("aws_access_key_id", "id");
  }

  @Test
  void theStrongerPlaceWinsWhicheverWordsItUses() {
    set("fs.s3a.access.key=hadoop fs.s3a.secret.key=secret fs.s3a.session.token=token");
    assertThat(told(S3, "")).containsEntry("aws_session_token", "token");
    assertThat(table(S3, "fs.s3a.bucket.lake.access.key=id").storageMap())
        .doesNotContainKey("aws_session_token");
    set("spark.lance.storage.access_key_id=session");
    assertThat(told(S3, "")).containsEntry("aws_access_key_id", "session");
    assertThat(table(S3, KEYS).storageMap())
        .contains(entry("aws_access_key_id", "id"), entry("aws_secret_access_key", "secret"));
    assertThat(told(S3, KEYS + " aws_access_key_id=own")).containsEntry("aws_access_key_id", "own");
  }

  @Test
  void providersThatLanceCanFollowAreFollowed() {
    set(KEYS + " fs.s3a.session.token=token");
    set("fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
    assertThat(table(S3, "").storageMap())
        .containsEntry("aws_access_key_id", "id")
        .doesNotContainKey("aws_session_token");
    set("fs.s3a.aws.credentials.provider=com.amazonaws.auth.DefaultAWSCredentialsProviderChain");
    assertThat(told(S3, "")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    S3 + ", fs.s3a.requester.pays.enabled=true, aws_request_payer, true",
    S3
        + ", fs.s3a.proxy.host=gate fs.s3a.proxy.port=81 fs.s3a.proxy.username=a@b"
        + " fs.s3a.proxy.password=c, proxy_url, http://a%40b:c@gate:81",
    S3
        + ", fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider,"
        + " aws_skip_signature, true",
    AZURE
        + ", fs.azure.account.key=any fs.azure.account.key.mine.dfs.core.windows.net=mine,"
        + " azure_storage_account_key, mine",
    AZURE
        + ", fs.azure.account.auth.type=SAS fs.azure.account.key=any"
        + " fs.azure.sas.fixed.token.lake.mine.dfs.core.windows.net=sig, azure_storage_sas_key,"
        + " sig",
    AZURE + ", fs.azure.abfs.endpoint=host:1, azure_storage_endpoint, https://host:1/mine",
    "gs://lake/t, google.cloud.auth.service.account.json.keyfile=/key.json, google_service_account,"
        + " /key.json",
    "gs://lake/t, fs.gs.auth.type=SERVICE_ACCOUNT_JSON_KEYFILE"
        + " fs.gs.auth.service.account.json.keyfile=/k, google_service_account, /k",
    "gs://lake/t, fs.gs.auth.type=UNAUTHENTICATED fs.gs.auth.service.account.json.keyfile=/k,"
        + " google_skip_signature, true",
    "gs://lake/t, fs.gs.auth.service.account.private.key=k"
        + " fs.gs.auth.service.account.private.key.id=i fs.gs.auth.service.account.email=e,"
        + " google_service_account_key,"
        + " '{\"private_key\":\"k\",\"private_key_id\":\"i\",\"client_email\":\"e\"}'",
    "gs://lake/t, fs.gs.storage.root.url=http://host:1/, google_base_url, http://host:1"
  })
  void hadoopsSettingsAreTranslatedUnlessLancesDecide(
      String path, String settings, String key, String value) {
    assertThat(told(path, settings)).containsOnly(entry(key, value));
    assertThat(told(path, settings + " storage." + key + "=own")).containsEntry(key, "own");
    set(settings);
    assertThat(told(path, "")).containsOnly(entry(key, value));
    assertThat(told(path, "storage." + key + "=own")).containsEntry(key, "own");
  }

  @Test
  void aBucketIsPartOfTheHostIfTheJobSaysSo() {
    set("fs.s3a.endpoint=store.example");
    assertThat(told(S3, "fs.s3a.path.style.access=false"))
        .contains(
            entry("aws_endpoint", "https://lake.store.example"),
            entry("aws_virtual_hosted_style_request", "true"));
    assertThat(told(S3, "fs.s3a.path.style.access=true"))
        .containsEntry("aws_endpoint", "https://store.example");
    assertThat(told(S3, "fs.s3a.path.style.access=false fs.s3a.endpoint=http://127.0.0.1:1"))
        .containsEntry("aws_endpoint", "http://127.0.0.1:1");
  }

  @ParameterizedTest
  @CsvSource({
    S3
        + ", fs.s3a.aws.credentials.provider,"
        + " org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider",
    S3 + ", fs.s3a.aws.credentials.provider, org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    S3 + ", fs.s3a.delegation.token.binding, some.Binding",
    S3 + ", fs.s3a.encryption.algorithm, CSE-KMS",
    S3 + ", fs.s3a.proxy.domain, office",
    S3 + ", fs.s3a.acl.default, BucketOwnerFullControl",
    S3 + ", fs.s3a.bucket.lake.accesspoint.arn, arn:aws:s3:::accesspoint/a",
    AZURE + ", fs.azure.account.auth.type, OAuth",
    AZURE + ", fs.azure.account.auth.type, SAS",
    AZURE + ", fs.azure.encryption.encoded.client-provided-key, dummy",
    "gs://lake/t, fs.gs.auth.impersonation.service.account, someone",
    "gs://lake/t, fs.gs.auth.type, USER_CREDENTIALS",
    "gs://lake/t, fs.gs.encryption.key, dummy"
  })
  void whatLanceCannotFollowIsRefused(String path, String key, String value) {
    assertFails(() -> table(path, key + "=" + value).storageMap()).contains("Lance table", key);
    set(key + "=" + value);
    assertFails(() -> table(path, "").storageMap()).contains(key).doesNotContain("dummy");
    assertThat(told(path("local"), "")).isEmpty();
    set("spark.lance.storage." + key + "=");
    assertThat(told(path, "")).isEmpty();
  }

  @Test
  void defaultsTuningAndOtherStoresSettingsPass() {
    set("fs.s3a.bucket.other.acl.default=Private fs.s3a.requester.pays.enabled=false");
    set("fs.azure.account.key.other.dfs.core.windows.net=dummy fs.gs.auth.type=COMPUTE_ENGINE");
    for (String path : new String[] {S3, AZURE, "gs://lake/t"}) {
      assertThat(told(path, "fs.s3a.connection.maximum=9")).isEmpty();
    }
    assertFails(() -> told(S3, "fs.s3a.acess.key=id")).contains("fs.s3a.acess.key", "no effect");
  }

  @Test
  void lancesOwnKeyTakesThePlaceOfHadoopsRole() {
    assertFails(() -> told(S3, "fs.s3a.assumed.role.arn=r")).contains("no effect");
    set("fs.s3a.assumed.role.arn=arn:aws:iam::1:role/r");
    set(
        "fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider");
    assertThat(told(S3, "aws_access_key_id=own")).containsOnly(entry("aws_access_key_id", "own"));
  }

  @ParameterizedTest
  @CsvSource({
    "spark.sql.catalog.rest.headers.Authorization",
    "spark.sql.catalog.rest.header.x-api-key",
    "spark.lance.storage.headers.Cookie",
    "spark.lance.storage.aws_sse_customer_key_base64",
    "spark.lance.storage.proxy_url",
    "fs.s3a.bucket.lake.encryption.key"
  })
  void setHidesASecret(String key) {
    spark.conf().set(key, "dummy-41");
    assertThat(rows("SET").toString()).contains(key).doesNotContain("dummy-41");
    assertThat(rows("SET `" + key + "`").toString()).contains(key).doesNotContain("dummy-41");
  }

  private void set(String settings) {
    parse(settings).forEach(spark.conf()::set);
  }

  private static TableRef table(String path, String options) {
    return TableRef.atPath(path, StorageOptions.of(parse(options)));
  }

  private static Map<String, String> told(String path, String options) {
    TableRef table = table(path, options);
    return table.storage().at(table.location().scheme(), table.location().authority()).entries();
  }

  private static Map<String, String> parse(String settings) {
    Map<String, String> entries = new HashMap<>();
    for (String setting : settings.split(" ", -1)) {
      if (!setting.isEmpty()) {
        String[] pair = setting.split("=", 2);
        entries.put(pair[0], pair[1]);
      }
    }
    return entries;
  }
}
