package dev.sparklance.storage;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The server that S3A would reach.
 *
 * @param address as in {@code fs.s3a.endpoint}: a host or a URL, or empty for Amazon's own
 */
record S3aEndpoint(String address, boolean secure, boolean fips, boolean pathStyle) {
  /** The hosts that Lance derives from the region by itself. */
  private static final Pattern STANDARD =
      Pattern.compile("|s3([.-](?!fips|accelerate)[a-z0-9-]+)?\\.amazonaws\\.com");

  private static final Pattern REGION_IN_HOST =
      Pattern.compile("(?:^|\\.)s3(?:-fips)?(?:\\.dualstack)?[.-]([a-z]{2,4}(?:-[a-z]+)+-\\d+)\\.");

  /** The region that S3A assumes for Amazon's FIPS servers. */
  private static final String FIPS_REGION = "us-east-2";

  /**
   * An empty endpoint stands for Amazon's own, and keeps the environment from naming another.
   *
   * @param styleIsMeant whether the job chose against paths, or S3A itself follows that default
   */
  Map<String, String> options(String bucket, Optional<String> chosenRegion, boolean styleIsMeant) {
    Map<String, String> options = new HashMap<>();
    Optional<String> region = chosenRegion.or(this::regionInHost);
    if (STANDARD.matcher(host()).matches()) {
      if (fips) {
        String where = region.orElse(FIPS_REGION);
        return new S3aEndpoint("s3-fips." + where + ".amazonaws.com", secure, false, pathStyle)
            .options(bucket, Optional.of(where), styleIsMeant);
      }
      options.put(StorageKeys.ENDPOINT, "");
      region.ifPresent(name -> options.put(StorageKeys.REGION, name));
      return options;
    }
    String url = address.contains("://") ? address : (secure ? "https://" : "http://") + address;
    // Amazon's FIPS and accelerated servers answer only under the bucket's own host name.
    boolean needsHost = host().matches("s3-(fips|accelerate)\\..*amazonaws\\.com");
    boolean allowsHost = host().matches(".*\\.[a-z][^.]*") && bucket.matches("[a-z0-9-]+");
    if (!pathStyle && (needsHost || (styleIsMeant && allowsHost))) {
      url = url.replace("://", "://" + bucket + ".").replaceFirst("/$", "");
      options.put(StorageKeys.VIRTUAL_HOST, "true");
    }
    options.put(StorageKeys.ENDPOINT, url);
    options.put(StorageKeys.ALLOW_HTTP, String.valueOf(url.startsWith("http://")));
    options.put(
        StorageKeys.REGION,
        region.orElseGet(() -> System.getenv().getOrDefault("AWS_REGION", "us-east-1")));
    return options;
  }

  private String host() {
    return address.toLowerCase(Locale.ROOT).replaceFirst("^https?://", "").replaceFirst("/.*", "");
  }

  private Optional<String> regionInHost() {
    return REGION_IN_HOST.matcher(host()).results().findFirst().map(match -> match.group(1));
  }
}
