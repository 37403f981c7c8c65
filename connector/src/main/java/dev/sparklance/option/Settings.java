package dev.sparklance.option;

import static dev.sparklance.option.Setting.Reach.CALL;
import static dev.sparklance.option.Setting.Reach.CREATION;
import static dev.sparklance.option.Setting.Reach.SESSION;
import static dev.sparklance.option.Setting.Reach.TABLE;
import static dev.sparklance.option.Use.ANY;
import static dev.sparklance.option.Use.DML;
import static dev.sparklance.option.Use.FROM_A_VERSION;
import static dev.sparklance.option.Use.INSERTS;
import static dev.sparklance.option.Use.READ;
import static dev.sparklance.option.Use.READS;
import static dev.sparklance.option.Use.READ_CHANGES;
import static dev.sparklance.option.Use.READ_CHANGES_STREAM;
import static dev.sparklance.option.Use.READ_STREAM;
import static dev.sparklance.option.Use.SCANS;
import static dev.sparklance.option.Use.STREAMS;
import static dev.sparklance.option.Use.WRITE;
import static dev.sparklance.option.Use.WRITES;
import static dev.sparklance.option.ValueType.BYTES;
import static dev.sparklance.option.ValueType.COUNT;
import static dev.sparklance.option.ValueType.FLAG;
import static dev.sparklance.option.ValueType.MILLIS;
import static dev.sparklance.option.ValueType.TEXT;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every setting, declared once. docs/options.md is generated from this list. */
public final class Settings {
  private static final List<Setting<?>> ALL = new ArrayList<>();

  public static final Setting<String> VERSION =
      declare(
          "version|versionAsOf|tag",
          CALL,
          Set.of(READ),
          TEXT,
          null,
          "Reads this version number or tag.");

  public static final Setting<String> BRANCH =
      declare("branch", CALL, ANY, TEXT, null, "Reads or writes this branch.");

  public static final Setting<String> TIMESTAMP =
      declare(
          "timestampAsOf",
          CALL,
          Set.of(READ),
          TEXT,
          null,
          "Reads the last version made at or before this time.");

  public static final Setting<String> METADATA_TABLE =
      declare(
          "metadata_table",
          CALL,
          Set.of(READ),
          TEXT,
          null,
          "Reads one of a path's metadata tables, such as `history`.");

  public static final Setting<Set<Integer>> FRAGMENTS =
      declare(
          "fragments",
          CALL,
          Set.of(READ),
          ValueType.NUMBERS,
          null,
          "Reads only the fragments with these ids.");

  public static final Setting<Integer> BATCH_SIZE =
      declare(
          "batch_size",
          TABLE,
          SCANS,
          ValueType.between(1, 1 << 20),
          null,
          "The most rows in a batch. By default that is 32,768, or fewer if they are wide. The"
              + " JVM's decoder stops at 4,096.");

  public static final Setting<Integer> MAX_ROWS_PER_TASK =
      declare(
          "max_rows_per_task",
          CALL,
          Set.of(READ),
          COUNT,
          null,
          "Gives a task about this many rows at most, for work that costs much for each row.");
  public static final Setting<Boolean> INPUT_FILE_NAMES =
      declare(
          "input_file_names",
          CALL,
          Set.of(READ, READ_STREAM),
          FLAG,
          false,
          "Reads one data file at a time, and names it in `input_file_name()`. A query that calls"
              + " the function sets this.");
  public static final Setting<Boolean> PUSHDOWN =
      declare(
          "pushdown|pushDownFilters",
          TABLE,
          SCANS,
          FLAG,
          true,
          "Lets Lance evaluate filters, limits, top-N and counts. Off, Spark does it all.");

  public static final Setting<Boolean> AGGREGATE_PUSHDOWN =
      declare(
          "aggregate_pushdown",
          TABLE,
          Set.of(READ),
          FLAG,
          true,
          "Lets Lance do the first stage of a GROUP BY, or of a sum of decimals.");
  public static final Setting<Boolean> USE_INDEX =
      declare(
          "use_index|use_scalar_index",
          TABLE,
          SCANS,
          FLAG,
          true,
          "Lets filters and MERGE use scalar indexes.");

  public static final Setting<Boolean> USE_STATISTICS =
      declare(
          "use_statistics",
          TABLE,
          SCANS,
          FLAG,
          true,
          "Lets a read skip fragments, and answer MIN, MAX and counts, by each file's statistics.");

  public static final Setting<Boolean> JOIN_FILTERS =
      declare(
          "join_filters",
          TABLE,
          SCANS,
          FLAG,
          true,
          "Lets planning read a joined table's keys, so that the other tables' scans leave out the"
              + " rows that cannot match.");

  public static final Setting<Boolean> JVM_DECODER =
      declare(
          "jvm_decoder",
          TABLE,
          SCANS,
          FLAG,
          true,
          "Decodes flat columns and vectors of local files in the task's own thread. Off,"
              + " lance-core decodes them, as it does all others.");

  public static final Setting<Integer> COST_MODEL_DIVISOR =
      declare(
          "cost_model_divisor",
          SESSION,
          Set.of(READ),
          COUNT,
          1,
          "For tests. Divides the sizes at which a read changes its method, so that a small table"
              + " is read like a large one.");

  public static final Setting<Boolean> DRIVER_LOOKUPS =
      declare(
          "driver_lookups",
          TABLE,
          Set.of(READ),
          FLAG,
          true,
          "Lets the driver answer a small lookup by key, a small aggregate or a count of all rows,"
              + " without a Spark job.");
  public static final Setting<String> NANOS =
      declare(
          "nanos",
          TABLE,
          ANY,
          ValueType.oneOf("error", "string", "truncate"),
          "error",
          "What happens to digits below a microsecond. `string` presents such columns as exact"
              + " text. `truncate` drops the digits on a read, and is an option of that read"
              + " only.");

  public static final Setting<Boolean> IGNORE_MEM_WAL =
      declare(
          "ignore_mem_wal",
          TABLE,
          ANY,
          FLAG,
          false,
          "Uses a table without the rows that another client has logged in its MemWAL.");

  public static final Setting<Integer> MAX_ROWS_PER_FILE =
      declare("max_rows_per_file", TABLE, WRITES, COUNT, 1 << 20, "Rows in a data file.");

  public static final Setting<Long> MAX_RECORDS_PER_FILE =
      declare(
          "maxRecordsPerFile",
          CALL,
          WRITES,
          ValueType.WHOLE_NUMBER,
          null,
          "Lowers `max_rows_per_file`, unless it is 0 or less. By default it is"
              + " `spark.sql.files.maxRecordsPerFile`.");

  public static final Setting<Integer> MAX_ROWS_PER_GROUP =
      declare(
          "max_rows_per_group",
          TABLE,
          WRITES,
          COUNT,
          1024,
          "Rows in a row group. Only the legacy format has them.");

  public static final Setting<Long> MAX_BYTES_PER_FILE =
      declare(
          "max_bytes_per_file",
          TABLE,
          WRITES,
          BYTES,
          1L << 30,
          "A data file ends once its values, before encoding, reach this size.");

  public static final Setting<Integer> STATISTICS_COLUMNS =
      declare(
          "statistics_columns",
          TABLE,
          WRITES,
          ValueType.between(0, 10_000),
          100,
          "How many columns, from the first on, get statistics. Lists, maps and blobs do not count."
              + " Those that partition or cluster the table always get them.");

  public static final Setting<String> UPDATE_MODE =
      declare(
          "update_mode",
          TABLE,
          Set.of(DML),
          ValueType.oneOf("auto", "rows", "columns"),
          "auto",
          "Whether an UPDATE or MERGE moves the rows that it changes, or rewrites the columns that"
              + " it sets where that is possible. `auto` takes the cheaper for each fragment.");
  public static final Setting<Integer> COMPACT_DELETED_PERCENT =
      declare(
          "compact_deleted_percent",
          TABLE,
          Set.of(),
          ValueType.between(0, 100),
          10,
          "A compaction rewrites a fragment that has this share of its rows deleted.");

  public static final Setting<Boolean> AUTO_COMPACT =
      declare(
          "auto_compact",
          TABLE,
          WRITES,
          FLAG,
          false,
          "Merges small files after a write, once a partition has 16 that no index covers.");
  public static final Setting<Integer> WRITE_PARALLELISM =
      declare(
          "write_parallelism",
          TABLE,
          INSERTS,
          ValueType.between(1, 1_000_000),
          null,
          "Shuffles the rows into this many writing tasks. By default only a partitioned or"
              + " clustered table gets a shuffle.");

  public static final Setting<String> WRITE_DISTRIBUTION =
      declare(
          "write_distribution",
          TABLE,
          WRITES,
          ValueType.oneOf("auto", "none"),
          "auto",
          "Whether a write to a partitioned or clustered table may shuffle its rows first. With"
              + " `none`, each task writes a file for each partition that it meets.");

  public static final Setting<FileFormat> DATA_STORAGE_VERSION =
      declare(
          "data_storage_version|file_format_version",
          CREATION,
          INSERTS,
          FileFormat.TYPE,
          FileFormat.V2_2,
          "The file format of a new table. As an option of an overwrite, it converts the table.");

  public static final Setting<Boolean> STABLE_ROW_IDS =
      declare(
          "enable_stable_row_ids",
          CREATION,
          INSERTS,
          FLAG,
          null,
          "Makes a new table's `_rowid` survive compaction. By default only tables with blobs do.");

  public static final Setting<Boolean> V2_MANIFEST_PATHS =
      declare(
          "enable_v2_manifest_paths",
          CREATION,
          INSERTS,
          FLAG,
          true,
          "Names a new table's manifests so that the latest is listed first.");

  public static final Setting<String> COMPRESSION =
      declare(
          "compression",
          TABLE,
          WRITES,
          ValueType.oneOf("none", "lz4", "zstd"),
          null,
          "Compresses the files written, on top of Lance's encodings. Given at creation, it becomes"
              + " the table's, for other clients too.");

  public static final Setting<Integer> COMPRESSION_LEVEL =
      declare(
          "compression_level", TABLE, WRITES, ValueType.between(1, 22), null, "The level of zstd.");

  public static final Setting<String> REPLACE_WHERE =
      declare(
          "replaceWhere",
          CALL,
          Set.of(WRITE),
          TEXT,
          null,
          "Limits an overwrite to the rows that meet this SQL condition. Every new row must meet"
              + " it.");

  public static final Setting<String> PARTITION_OVERWRITE_MODE =
      declare(
          "partitionOverwriteMode",
          CALL,
          Set.of(WRITE),
          ValueType.oneOf("static", "dynamic"),
          null,
          "With `dynamic`, an overwrite replaces only the partitions that it has rows for. By"
              + " default it is `spark.sql.sources.partitionOverwriteMode`.");

  public static final Setting<Boolean> OVERWRITE_SCHEMA =
      declare(
          "overwriteSchema",
          CALL,
          Set.of(WRITE),
          FLAG,
          false,
          "Lets a DataFrame that overwrites all rows replace the schema too.");

  public static final Setting<Boolean> MERGE_SCHEMA =
      declare(
          "mergeSchema",
          SESSION,
          INSERTS,
          FLAG,
          false,
          "Lets a write that matches columns by name add new ones to the table, and widen its"
              + " types. A column of the table that the rows lack gets its DEFAULT or NULL.");
  public static final Setting<String> TXN_APP_ID =
      declare(
          "txnAppId",
          SESSION,
          Set.of(WRITE, DML),
          TEXT,
          null,
          "Names a job whose writes are numbered by `txnVersion`.");
  public static final Setting<Long> TXN_VERSION =
      declare(
          "txnVersion",
          SESSION,
          Set.of(WRITE, DML),
          ValueType.WHOLE_NUMBER,
          null,
          "A write does nothing if the table has had this number, or a higher one, from its"
              + " `txnAppId`.");

  public static final Setting<List<String>> BLOB_URI_COLUMNS =
      declare(
          "blob_uri_columns",
          CALL,
          INSERTS,
          ValueType.NAMES,
          null,
          "The blob columns for which the DataFrame holds URIs, not bytes.");

  public static final Setting<String> EXTERNAL_BLOB_MODE =
      declare(
          "external_blob_mode",
          CALL,
          INSERTS,
          ValueType.oneOf("reference", "ingest"),
          "reference",
          "Whether a blob given by URI is referred to, or copied in.");

  public static final Setting<Boolean> ALLOW_EXTERNAL_BLOBS =
      declare(
          "allow_external_blob_outside_bases",
          CALL,
          INSERTS,
          FLAG,
          false,
          "Lets a blob be stored as a reference to a file elsewhere, on which the table then"
              + " depends.");

  public static final Setting<Long> BLOB_PACK_BYTES =
      declare(
          "blob_pack_file_size_threshold",
          TABLE,
          WRITES,
          BYTES,
          1L << 30,
          "A file of blobs ends at this size, and its data file with it.");

  public static final Setting<Boolean> CHANGES =
      declare(
          "changes",
          CALL,
          READS,
          FLAG,
          false,
          "Reads the rows that each version inserted and deleted.");
  public static final Setting<List<String>> KEY =
      declare(
          "key",
          CALL,
          Set.of(READ_CHANGES, READ_CHANGES_STREAM),
          ValueType.NAMES,
          null,
          "With `changes`, the columns by which a delete and an insert pair up as an update.");
  public static final Setting<String> STARTING_VERSION =
      declare(
          "starting_version|startingVersion",
          CALL,
          FROM_A_VERSION,
          TEXT,
          null,
          "Starts a stream, or a read of changes, with this version or tag, or with the next"
              + " version if `latest`. By default a stream starts with all the table's rows.");
  public static final Setting<String> STARTING_TIMESTAMP =
      declare(
          "starting_timestamp|startingTimestamp",
          CALL,
          FROM_A_VERSION,
          TEXT,
          null,
          "Starts them with the first version made at or after this time.");
  public static final Setting<String> ENDING_VERSION =
      declare(
          "ending_version|endingVersion",
          CALL,
          Set.of(READ_CHANGES),
          TEXT,
          null,
          "Ends a batch read of changes with this version or tag. By default it is the latest.");
  public static final Setting<String> ENDING_TIMESTAMP =
      declare(
          "ending_timestamp|endingTimestamp",
          CALL,
          Set.of(READ_CHANGES),
          TEXT,
          null,
          "Ends it with the last version made at or before this time.");

  public static final Setting<Integer> MAX_ROWS_PER_TRIGGER =
      declare(
          "max_rows_per_trigger|maxRowsPerTrigger",
          CALL,
          STREAMS,
          COUNT,
          null,
          "The most rows in a micro-batch, unless one fragment, or one version's changes, has"
              + " more.");
  public static final Setting<Integer> MAX_VERSIONS_PER_TRIGGER =
      declare(
          "max_versions_per_trigger|maxVersionsPerTrigger",
          CALL,
          STREAMS,
          COUNT,
          null,
          "The most versions whose rows are in one micro-batch.");
  public static final Setting<Boolean> SKIP_CHANGE_COMMITS =
      declare(
          "skip_change_commits|skipChangeCommits",
          CALL,
          Set.of(READ_STREAM),
          FLAG,
          false,
          "Lets a stream skip each version that updates or deletes rows, with any rows that it"
              + " inserts.");

  public static final Setting<Boolean> SKIP_DELETES =
      declare(
          "skip_deletes",
          CALL,
          Set.of(READ_STREAM),
          FLAG,
          false,
          "Lets a stream pass over deleted rows. It gets all inserted rows, and each updated one"
              + " again.");
  public static final Setting<String> COMMIT_LABEL =
      declare(
          "commit_label",
          SESSION,
          WRITES,
          TEXT,
          null,
          "Text that the history shows beside the version made.");

  public static final Setting<Integer> COMMIT_MAX_ATTEMPTS =
      declare(
          "commit_max_attempts",
          TABLE,
          WRITES,
          COUNT,
          100,
          "How often a commit may lose the race for a version.");

  public static final Setting<Long> COMMIT_TIMEOUT =
      declare(
          "commit_timeout",
          TABLE,
          WRITES,
          MILLIS,
          600_000L,
          "How long a commit may keep trying, in ms unless a unit is given.");

  public static final Setting<Boolean> REGISTER_CATALOG =
      declare(
          "register_catalog",
          SESSION,
          Set.of(),
          FLAG,
          true,
          "Registers the catalog `lance` when Spark starts. Turn it off to use a database of that"
              + " name.");

  private Settings() {}

  public static List<Setting<?>> all() {
    return Stream.concat(ALL.stream(), SearchSettings.ALL.stream()).toList();
  }

  private static <T> Setting<T> declare(
      String spellings,
      Setting.Reach reach,
      Set<Use> uses,
      ValueType<T> type,
      @Nullable T fallback,
      String help) {
    Setting<T> setting = Setting.of(spellings, reach, uses, type, fallback, help);
    ALL.add(setting);
    return setting;
  }
}
