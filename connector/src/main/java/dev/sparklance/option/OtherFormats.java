package dev.sparklance.option;

import dev.sparklance.error.Refusal;
import dev.sparklance.spark.SessionSettings;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The keys that jobs bring from Delta, Iceberg, lance-spark and Spark's file sources, and what does
 * their work here. A job that relies on one would get another result if it were ignored.
 */
public final class OtherFormats {
  /** Makes Iceberg read and write a branch. */
  public static final String WAP_BRANCH = "spark.wap.branch";

  /** Makes Iceberg hold a write back until it is published. */
  public static final String WAP_ID = "spark.wap.id";

  /** Makes each of Delta's MERGEs evolve the schema. */
  public static final String AUTO_MERGE = "spark.databricks.delta.schema.autoMerge.enabled";

  private static final String TRANSACTION_ID = "spark.databricks.delta.write.txnAppId";

  private static final String CLEANUP = "Old versions stay until you CALL cleanup.";
  private static final String PARTITIONS =
      "Partition a table with partitionBy(...). To overwrite some rows, use partitionOverwriteMode"
          + " or replaceWhere.";
  private static final String BRANCHES = "Write to a branch, with the option branch.";

  private record Advice(Pattern keys, String text) {
    Advice(String keys, String text) {
      this(Pattern.compile(keys, Pattern.CASE_INSENSITIVE), text);
    }
  }

  private static final List<Advice> OPTIONS =
      List.of(
          new Advice("snapshot-id|asOfVersion", "Use the option version."),
          new Advice("as-of-timestamp|asOfTimestamp|timestamp", "Use the option timestampAsOf."),
          new Advice(
              "(start|end)-(snapshot-id|timestamp)|readChange(Feed|Data)",
              "Use the option changes, with starting_version or starting_timestamp, and key to pair"
                  + " updates."),
          new Advice(
              "stream-from-timestamp|startingOffsets|latestFirst",
              "Start a stream with starting_version or starting_timestamp."),
          new Advice(
              "max(Files|Bytes|Offsets)PerTrigger|streaming-max-(files|rows)-per-micro-batch",
              "Use max_rows_per_trigger or max_versions_per_trigger."),
          new Advice(
              "ignore(Changes|Deletes|FileDeletion)|streaming-skip-(delete|overwrite)-snapshots",
              "Use skip_deletes or skip_change_commits."),
          new Advice("nearest", "Search with the options query_vector and k."),
          new Advice("vector_column", "Use the option column."),
          new Advice("distance_type", "Use the option metric."),
          new Advice("num_results", "Use the option k."),
          new Advice("bypass_vector_index", "Use the option exact."),
          new Advice("overwrite-mode|partitionBy|replace(On|Using)|basePath", PARTITIONS),
          new Advice("write_mode|mode", "Use Spark's save mode, as in mode(\"append\")."),
          new Advice("merge-schema", "Use mergeSchema."),
          new Advice("userMetadata|snapshot-property\\..+", "Use commit_label."),
          new Advice("target-file-size-bytes", "Use max_bytes_per_file."),
          new Advice(
              "compression-(codec|level)|parquet\\.compression.*",
              "Use compression and compression_level."),
          new Advice("wap\\..+", BRANCHES),
          new Advice("dataChange", "To rewrite files and keep the rows, CALL compact."),
          new Advice(
              "modified(Before|After)|pathGlobFilter|recursiveFileLookup",
              "A table's version lists its files. Choose rows with a filter."),
          new Advice(
              "timeout_ms",
              "Limit a commit with commit_timeout, and a request to a store with"
                  + " storage.timeout."),
          new Advice("spark\\..+", "Set it on the session."));

  private static final List<Advice> PROPERTIES =
      List.of(
          new Advice(
              "lance\\.auto_cleanup\\..+|history\\.expire\\..+|gc\\.enabled|delta\\..+RetentionDuration",
              CLEANUP),
          new Advice(
              "delta\\.appendOnly",
              "Any writer can change a Lance table's rows. Keep them with a tag."),
          new Advice(
              "delta\\.constraints\\..+",
              "Use ADD CONSTRAINT, or the property spark.constraint.<name>."),
          new Advice("delta\\.autoOptimize\\.autoCompact", "Use auto_compact."),
          new Advice(
              "delta\\.enableChangeDataFeed",
              "lance_changes and the option changes work on every table."),
          new Advice("write\\.wap\\..+", BRANCHES),
          new Advice(
              "write\\.(data|metadata|object-storage|folder-storage)\\.path",
              "All of a table's files are under its LOCATION."),
          new Advice(
              "write\\.target-file-size-bytes|delta\\.targetFileSize", "Use max_bytes_per_file."),
          new Advice("write\\.spark\\.accept-any-schema", "Use the option mergeSchema."),
          new Advice("write\\.upsert\\.enabled", "Use MERGE."),
          new Advice(
              "(parquet\\.)?encryption\\..+",
              "Have the store encrypt the files, through storage.*."),
          new Advice("delta\\..+", "Leave it out."));

  private OtherFormats() {}

  static void refuseOption(String key) {
    refuse("option", key, OPTIONS);
  }

  /** Other properties are kept, since they may be meant for people. */
  static void refuseProperty(String key) {
    refuse("property", key, PROPERTIES);
  }

  /** Refuses a session that counts on Delta to skip a write that it has seen before. */
  public static void refuseTransactionId(Options options) {
    if (sessionValue(TRANSACTION_ID).isPresent() && options.find(Settings.TXN_APP_ID).isEmpty()) {
      throw Refusal.invalidOption(
          "%s is set, and Lance does not follow it. Set spark.lance.txnAppId and spark.lance.txnVersion too, or unset it for this write."
              .formatted(TRANSACTION_ID));
    }
  }

  public static Optional<String> sessionValue(String key) {
    return Optional.ofNullable(SessionSettings.conf().getConfString(key, null))
        .filter(value -> !value.isBlank());
  }

  private static void refuse(String kind, String key, List<Advice> known) {
    for (Advice advice : known) {
      if (advice.keys().matcher(key).matches()) {
        throw Refusal.invalidOption(
            "the %s '%s' would have no effect on a Lance table. %s"
                .formatted(kind, key, advice.text()));
      }
    }
  }
}
