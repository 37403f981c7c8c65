package dev.sparklance.write;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import java.util.Optional;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.internal.SQLConf;

/** Tells whether an overwrite replaces only the partitions that it has rows for. */
public final class DynamicOverwrite {

  private DynamicOverwrite() {}

  public static boolean isAskedByOption(Options options) {
    return options.given(Settings.PARTITION_OVERWRITE_MODE).filter("dynamic"::equals).isPresent();
  }

  /**
   * Spark plans a {@code save} as an overwrite of all rows whatever the session's mode, and leaves
   * that to the format, as it does the option.
   *
   * @param planned whether Spark has planned a dynamic overwrite
   */
  static boolean isAsked(Snapshot table, Options options, LogicalWriteInfo info, boolean planned) {
    Optional<String> given = options.given(Settings.PARTITION_OVERWRITE_MODE);
    if (!planned
        && !isAskedByOption(options)
        && (given.isPresent() || !isSaveInDynamicSession(info))) {
      return false;
    }
    boolean partitioned =
        table.table().naming(() -> StoredLayout.whole(table.metadata())).isPartitioned();
    if (isAskedByOption(options) && !partitioned) {
      throw Refusal.invalidOption(
          table.table(),
          "partitionOverwriteMode=dynamic would replace all its rows, as it has no partitioning."
              + " Call set_partitioning, or use replaceWhere.");
    } else if (planned && partitioned && given.isPresent() && !isAskedByOption(options)) {
      throw Refusal.invalidOption(
          table.table(),
          "Spark has planned a dynamic overwrite, so the option partitionOverwriteMode cannot be"
              + " static. Set spark.sql.sources.partitionOverwriteMode instead.");
    }
    return partitioned;
  }

  private static boolean isSaveInDynamicSession(LogicalWriteInfo info) {
    return info.options().containsKey("path")
        && SQLConf.get()
            .getConfString("spark.sql.sources.partitionOverwriteMode")
            .equalsIgnoreCase("dynamic");
  }

  static Refusal withNewSchema() {
    return Refusal.invalidOption(
        "a dynamic overwrite keeps the other partitions, so the table cannot get a new schema or"
            + " properties with it. Leave out overwriteSchema and tableProperty, or give"
            + " partitionOverwriteMode=static.");
  }
}
