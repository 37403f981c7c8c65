package dev.sparklance.storage;

import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/**
 * Opens Hadoop's file system for the very store that lance-core reaches, which can list and delete
 * single objects.
 */
public final class HadoopStore {
  /** Lance's options for S3, and S3A's names for them. */
  private static final Map<String, String> FOR_S3A =
      Map.of(
          StorageKeys.ACCESS_KEY,
          "access.key",
          StorageKeys.SECRET_KEY,
          "secret.key",
          StorageKeys.TOKEN,
          "session.token",
          StorageKeys.REGION,
          "endpoint.region",
          StorageKeys.PAYER,
          "requester.pays.enabled");

  private static final Map<String, String> ALGORITHMS =
      Map.of("aws:kms", "SSE-KMS", "aws:kms:dsse", "DSSE-KMS", "sse-c", "SSE-C");

  private static final Map<String, String> FILE_SYSTEMS =
      Map.of(
          "s3", S3aProviders.FILE_SYSTEM,
          "abfss", "org.apache.hadoop.fs.azurebfs.SecureAzureBlobFileSystem",
          "gs", "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem");

  private HadoopStore() {}

  /**
   * Nothing if the job has no such file system, or it might reach another store. The caller closes
   * it.
   */
  public static Optional<FileSystem> open(TableRef table) throws IOException {
    Location location = table.location();
    String type = FILE_SYSTEMS.get(location.scheme());
    boolean isS3 = location.scheme().equals("s3");
    if (type == null || !HadoopSettings.hasClass(type) || (!isS3 && hasOwnOptions(table))) {
      return Optional.empty();
    }
    Configuration conf = new HadoopSettings(table.storage().entries()).configuration();
    String scheme = isS3 ? "s3a" : location.scheme();
    conf.set("fs.%s.impl".formatted(scheme), type);
    // Like S3A below, ABFS would repeat a failing request for minutes.
    conf.setInt("fs.azure.io.retry.max.retries", 2);
    if (isS3) {
      s3aSettings(table)
          .forEach(
              (name, value) ->
                  conf.set("fs.s3a.bucket.%s.%s".formatted(location.authority(), name), value));
    }
    return Optional.of(
        FileSystem.newInstance(URI.create(scheme + "://" + location.authority()), conf));
  }

  private static boolean hasOwnOptions(TableRef table) {
    String prefix = table.location().isAzure() ? "azure_" : "google_";
    return Stream.concat(
            table.storage().entries().keySet().stream(),
            System.getenv().keySet().stream()
                .filter(name -> name.matches("(?i).*(endpoint|base_url|emulator)")))
        .anyMatch(key -> key.toLowerCase(Locale.ROOT).startsWith(prefix));
  }

  /** Lance's options may come from anywhere, so all that they decide is set anew. */
  private static Map<String, String> s3aSettings(TableRef table) {
    Map<String, String> lance = table.storageMap();
    Map<String, String> settings = new HashMap<>();
    FOR_S3A.forEach((option, name) -> settings.put(name, lance.getOrDefault(option, "")));
    settings.put(
        "endpoint",
        lance
            .getOrDefault("aws_endpoint_url_s3", lance.getOrDefault(StorageKeys.ENDPOINT, ""))
            .replace("://" + table.location().authority() + ".", "://"));
    settings.putAll(Map.of("endpoint.fips", "false", "accesspoint.arn", ""));
    settings.put(
        "path.style.access",
        String.valueOf(!StorageKeys.choosesAny(lance, List.of(StorageKeys.VIRTUAL_HOST))));
    String algorithm = lance.getOrDefault(StorageKeys.ENCRYPTION, "");
    settings.put("encryption.algorithm", ALGORITHMS.getOrDefault(algorithm, algorithm));
    settings.put(
        "encryption.key",
        lance.getOrDefault(StorageKeys.CUSTOMER_KEY, lance.getOrDefault(StorageKeys.KMS_KEY, "")));
    if (!(table.storage().at("s3", table.location().authority()).source()
        instanceof S3aProviders)) {
      settings.put("aws.credentials.provider", provider(lance));
    } else {
      // The providers start from the job's own keys.
      settings.keySet().removeAll(List.of("access.key", "secret.key", "session.token"));
    }
    // S3A would go on for minutes, after a failure that lance-core has reported already.
    settings.putAll(
        Map.of("retry.limit", "1", "retry.throttle.limit", "3", "attempts.maximum", "3"));
    return settings;
  }

  private static String provider(Map<String, String> lance) {
    if (StorageKeys.choosesAny(lance, List.of(StorageKeys.SKIP_SIGNATURE))) {
      return "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider";
    } else if (lance.containsKey(StorageKeys.ACCESS_KEY)) {
      return "org.apache.hadoop.fs.s3a.%sAWSCredentialsProvider"
          .formatted(lance.containsKey(StorageKeys.TOKEN) ? "Temporary" : "Simple");
    }
    return "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider";
  }
}
