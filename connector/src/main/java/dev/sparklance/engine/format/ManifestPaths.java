package dev.sparklance.engine.format;

import dev.sparklance.storage.Location;

/** Where a table keeps its versions. */
public final class ManifestPaths {
  private ManifestPaths() {}

  /** Newer tables count their manifests down, so that a listing starts with the latest. */
  public static Location countedDown(Location table, long version) {
    return named(table, Long.toUnsignedString(~version));
  }

  public static Location countedUp(Location table, long version) {
    return named(table, Long.toString(version));
  }

  /** {@code file} is a path within a table. */
  public static boolean isVersion(String file) {
    return file.matches("_versions/\\d+\\.manifest");
  }

  public static long versionOf(String file) {
    long number = Long.parseUnsignedLong(file.replaceAll("\\D", ""));
    return number < 0 ? ~number : number;
  }

  private static Location named(Location table, String number) {
    return table.child("_versions/" + number + ".manifest");
  }
}
