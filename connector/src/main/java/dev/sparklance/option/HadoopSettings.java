package dev.sparklance.option;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** The Hadoop settings of the active session that say where and how a table is reached. */
public final class HadoopSettings {
  private HadoopSettings() {}

  public static String defaultFileSystem() {
    return find("fs.defaultFS").orElse("file:///");
  }

  /** A job's {@code fs.s3a.*} settings for a bucket, as Lance spells them. */
  public static StorageOptions s3a(String bucket) {
    Map<String, String> options = new HashMap<>();
    Map.of(
            "access.key", "access_key_id",
            "secret.key", "secret_access_key",
            "session.token", "session_token",
            "endpoint.region", "region")
        .forEach(
            (hadoop, lance) -> s3a(bucket, hadoop).ifPresent(value -> options.put(lance, value)));
    s3a(bucket, "endpoint")
        // Lance derives Amazon's own endpoints from the region.
        .filter(endpoint -> !endpoint.matches("(https://)?s3([.-][a-z0-9-]+)?\\.amazonaws\\.com/?"))
        .ifPresent(
            endpoint -> {
              boolean secure =
                  s3a(bucket, "connection.ssl.enabled").map(Boolean::parseBoolean).orElse(true);
              String url =
                  endpoint.contains("://")
                      ? endpoint
                      : (secure ? "https://" : "http://") + endpoint;
              options.put("endpoint", url);
              options.put("allow_http", String.valueOf(url.startsWith("http://")));
              options.putIfAbsent("region", "us-east-1");
            });
    return new StorageOptions(options);
  }

  private static Optional<String> s3a(String bucket, String key) {
    return find("fs.s3a.bucket." + bucket + "." + key).or(() -> find("fs.s3a." + key));
  }

  private static Optional<String> find(String key) {
    Configuration shared = SparkSession.active().sparkContext().hadoopConfiguration();
    return Optional.ofNullable(SQLConf.get().getConfString(key, shared.get(key)))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }
}
