package dev.sparklance.engine;

/**
 * The record of table versions that a directory namespace can keep in its {@code __manifest}. Its
 * clients take the latest version from there, and so would not see one that we commit.
 */
public final class VersionStore {
  public static final String SETTING = "table_version_storage_enabled";

  private VersionStore() {}

  /** Lance notes the setting only on opening a manifest that exists, so its rows count too. */
  public static boolean isIn(Snapshot manifest) {
    return manifest.remember(
        VersionStore.class,
        "read",
        dataset ->
            "true".equals(dataset.getTableMetadata().get(SETTING))
                || dataset.countRows("object_type = 'table_version'") > 0);
  }
}
