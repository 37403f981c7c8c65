package dev.sparklance.metadata;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.storage.TableRef;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.types.StructType;

/** The tables that describe a table, such as {@code t.history}. */
public enum MetadataTable {
  METADATA(MetadataRows.COLUMNS),
  TAGS(RefRows.TAG_COLUMNS),
  BRANCHES(RefRows.BRANCH_COLUMNS),
  FRAGMENTS(FragmentRows.COLUMNS),
  HISTORY(HistoryRows.COLUMNS),
  INDEXES(IndexRows.COLUMNS);

  private final String columns;

  MetadataTable(String columns) {
    this.columns = columns;
  }

  public static Optional<MetadataTable> named(String name) {
    return Arrays.stream(values())
        .filter(kind -> kind.name().equalsIgnoreCase(name.strip()))
        .findFirst();
  }

  /** This metadata table for whatever version {@code snapshot} gives when a query runs. */
  public Table of(TableRef table, Supplier<Snapshot> snapshot) {
    return new RowsTable(
        table.name() + "." + this, StructType.fromDDL(columns), () -> rows(snapshot.get()));
  }

  private List<Row> rows(Snapshot snapshot) {
    return switch (this) {
      case METADATA -> MetadataRows.of(snapshot);
      case TAGS -> RefRows.of(new Refs(snapshot).tags());
      case BRANCHES -> RefRows.of(new Refs(snapshot).branches());
      case FRAGMENTS -> FragmentRows.of(snapshot);
      case HISTORY -> HistoryRows.of(snapshot);
      case INDEXES -> IndexRows.of(snapshot);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
