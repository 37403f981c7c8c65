package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The rows that versions inserted and deleted, in the columns of one version. */
public final class ChangesTable implements SupportsRead {
  private static final StructType CHANGE =
      new StructType()
          .add("_commit_version", DataTypes.LongType, false)
          .add("_change_type", DataTypes.StringType, false)
          .add("_commit_timestamp", DataTypes.TimestampType, false);

  /** In place of the first version of a stream, which finds its own. */
  private static final long STREAMED = 0;

  private final long first;
  private final Snapshot last;
  private final Options options;
  private final StructType columns;
  private final StructType key;

  private ChangesTable(long first, Snapshot last, Options options) {
    this.first = first;
    this.last = last;
    this.options = options;
    columns =
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(
                SparkTypes.of(options).schema(last.schema()))
            .asNullable();
    key =
        new StructType(
            options.find(Settings.KEY).orElse(List.of()).stream()
                .map(this::keyColumn)
                .distinct()
                .toArray(StructField[]::new));
    for (String name : onlyInserts() ? new String[0] : columns.fieldNames()) {
      if (CHANGE.getFieldIndex(name.toLowerCase(Locale.ROOT)).isDefined()) {
        throw Refusal.schemaMismatch(
            last.table(),
            "it has a column '%s', which a read of changes adds itself. Rename the column."
                .formatted(name));
      }
    }
  }

  /** Both ends are included. A run of time in which no version was made has no changes. */
  public static ChangesTable between(
      Snapshot latest, VersionBound from, Optional<VersionBound> to, Options options) {
    long first = from.first(latest);
    Snapshot last = to.map(bound -> bound.last(latest)).orElse(latest);
    boolean backwards =
        (from instanceof VersionBound.Time start
                && to.orElse(null) instanceof VersionBound.Time end)
            ? start.time().isAfter(end.time())
            : to.isPresent() && first > last.version();
    if (backwards) {
      throw Refusal.invalidArgument(
          latest.table(),
          "from_version %d is after to_version %d. Give the earlier one first."
              .formatted(first, last.version()));
    }
    return new ChangesTable(first, last, options);
  }

  /** For the option {@code changes} or {@code skip_deletes}. */
  public static ChangesTable ofOptions(TableState table, boolean streaming) {
    Snapshot latest = table.snapshot();
    Options options = table.options();
    Optional<VersionBound> from = VersionBound.start(latest.table(), options);
    if (!streaming) {
      return between(
          latest,
          from.orElseThrow(
              () ->
                  Refusal.invalidOption(
                      latest.table(),
                      "a batch read of changes needs a start. Give starting_version or"
                          + " starting_timestamp.")),
          VersionBound.end(latest.table(), options),
          options);
    }
    if (options.get(Settings.SKIP_CHANGE_COMMITS)) {
      throw Refusal.invalidOption(
          latest.table(), "both skip_deletes and skip_change_commits are given. Give one.");
    }
    return new ChangesTable(STREAMED, latest, options);
  }

  @Override
  public String name() {
    return first == STREAMED
        ? "lance_changes(%s)".formatted(last.table())
        : "lance_changes(%s, %d, %d)".formatted(last.table(), first, last.version());
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return withChange(columns);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        first == STREAMED ? TableCapability.MICRO_BATCH_READ : TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap unused) {
    return new SupportsPushDownRequiredColumns() {
      private StructType wanted = columns;

      /** Structs stay whole. */
      @Override
      public void pruneColumns(StructType required) {
        wanted = RowCondition.columnsNamed(Set.of(required.fieldNames()), columns);
      }

      @Override
      public Scan build() {
        return new ChangesScan(ChangesTable.this, wanted);
      }
    };
  }

  long first() {
    return first;
  }

  Snapshot last() {
    return last;
  }

  Options options() {
    return options;
  }

  StructType rowColumns() {
    return columns;
  }

  /** Whether this is a plain stream that passes over deletes. */
  boolean onlyInserts() {
    return options.get(Settings.SKIP_DELETES);
  }

  ChangePlanner planner(StructType wanted, Optional<TableSchema> renamedIn) {
    return new ChangePlanner(columns, wanted, key, onlyInserts(), options, renamedIn);
  }

  StructType withChange(StructType wanted) {
    return onlyInserts()
        ? wanted
        : new StructType(ArrayUtils.addAll(wanted.fields(), CHANGE.fields()));
  }

  private StructField keyColumn(String typed) {
    return last.schema()
        .spell(List.of(typed))
        .map(path -> columns.apply(path.get(0)))
        .orElseThrow(
            () ->
                Refusal.columnNotFound(
                    last.table(),
                    "the key '%s' is no column. Give some of %s."
                        .formatted(typed, List.of(columns.fieldNames()))));
  }
}
