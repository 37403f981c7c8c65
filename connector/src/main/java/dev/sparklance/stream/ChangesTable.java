package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.schema.SparkTypes;
import java.util.Arrays;
import java.util.Set;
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

/** The rows that a run of versions inserted and deleted, in the columns of the last of them. */
public final class ChangesTable implements SupportsRead {
  static final String VERSION = "_commit_version";
  static final String TYPE = "_change_type";

  private final long first;
  private final Snapshot last;
  private final Options options;
  private final StructType columns;

  /** Both versions are included. */
  public ChangesTable(Snapshot first, Snapshot last, Options options) {
    this.first = first.version();
    this.last = last;
    this.options = options;
    this.columns =
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(
                SparkTypes.of(options).schema(last.schema()))
            .asNullable();
    if (first.version() > last.version()) {
      throw Refusal.invalidArgument(
          last.table(),
          "from_version %d is after to_version %d. Give the earlier one first."
              .formatted(first.version(), last.version()));
    }
    for (String name : columns.fieldNames()) {
      if (name.equalsIgnoreCase(VERSION) || name.equalsIgnoreCase(TYPE)) {
        throw Refusal.schemaMismatch(
            last.table(),
            "it has a column '%s', which lance_changes adds itself. Rename the column."
                .formatted(name));
      }
    }
  }

  @Override
  public String name() {
    return "lance_changes(%s, %d, %d)".formatted(last.table(), first, last.version());
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return withChange(columns);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap unused) {
    return new SupportsPushDownRequiredColumns() {
      private StructType wanted = columns;

      /** Structs stay whole. */
      @Override
      public void pruneColumns(StructType required) {
        wanted =
            new StructType(
                Arrays.stream(columns.fields())
                    .filter(field -> required.getFieldIndex(field.name()).isDefined())
                    .toArray(StructField[]::new));
      }

      @Override
      public Scan build() {
        return new ChangesScan(first, last, columns, wanted, options);
      }
    };
  }

  static StructType withChange(StructType columns) {
    return columns.add(VERSION, DataTypes.LongType, false).add(TYPE, DataTypes.StringType, false);
  }
}
