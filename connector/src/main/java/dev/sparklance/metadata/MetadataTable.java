package dev.sparklance.metadata;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.Refs;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.types.StructType;

/** The tables that describe a table, such as {@code t.history}. */
public enum MetadataTable {
  METADATA(
      "One row for each entry of the schema's metadata, and of each column's.",
      MetadataRows.COLUMNS),
  TAGS("One row for each tag.", RefRows.TAG_COLUMNS),
  BRANCHES("One row for each branch.", RefRows.BRANCH_COLUMNS),
  FRAGMENTS("One row for each fragment.", FragmentRows.COLUMNS),
  PARTITIONS(
      "One row for each partition. `partition` has a field for each part of the partitioning.",
      PartitionRows.COLUMNS),
  HISTORY("One row for each version that is still stored.", HistoryRows.COLUMNS),
  INDEXES("One row for each index.", IndexRows.COLUMNS);

  private final String description;
  private final String columns;

  MetadataTable(String description, String columns) {
    this.description = description;
    this.columns = columns;
  }

  public String description() {
    return description;
  }

  public StructType columns() {
    return StructType.fromDDL(columns);
  }

  public static Optional<MetadataTable> named(String name) {
    return Arrays.stream(values())
        .filter(kind -> kind.name().equalsIgnoreCase(name.strip()))
        .findFirst();
  }

  /** This metadata table for whatever version {@code snapshot} gives when a query runs. */
  public Table of(Snapshot loaded, Supplier<Snapshot> snapshot) {
    String name = loaded.table().name() + "." + this;
    Function<Function<Snapshot, List<Row>>, Table> table =
        rows -> new RowsTable(name, columns(), () -> rows.apply(snapshot.get()));
    return switch (this) {
      case METADATA -> table.apply(MetadataRows::of);
      case TAGS -> table.apply(version -> RefRows.of(new Refs(version).tags()));
      case BRANCHES -> table.apply(version -> RefRows.of(new Refs(version).branches()));
      case FRAGMENTS -> table.apply(FragmentRows::of);
      case PARTITIONS -> PartitionRows.table(name, loaded, snapshot);
      case HISTORY -> table.apply(HistoryRows::of);
      case INDEXES -> table.apply(IndexRows::of);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
