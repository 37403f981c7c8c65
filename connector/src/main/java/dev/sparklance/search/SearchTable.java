package dev.sparklance.search;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.scan.TableSource;
import dev.sparklance.scan.TableState;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The result of a search, as a table with one more column. Each query searches anew. */
public final class SearchTable implements SupportsRead, SupportsMetadataColumns {
  private final TableSource source;
  private final SearchKind kind;
  private final Snapshot loaded;
  private final StructType schema;
  private final Supplier<Map<String, String>> arguments;

  /** {@code arguments} gives the search's options while a query is being planned. */
  public SearchTable(TableSource source, SearchKind kind, Supplier<Map<String, String>> arguments) {
    this.arguments = arguments;
    TableState table = source.state(Map.of());
    this.source = source;
    this.kind = kind;
    this.loaded = table.snapshot();
    this.schema = withResult(table, kind);
  }

  /** A table's columns, and those that a search adds. */
  public static StructType withResult(TableState table, SearchKind kind) {
    if (Arrays.stream(table.columns().fieldNames())
        .anyMatch(kind.resultColumn()::equalsIgnoreCase)) {
      throw Refusal.schemaMismatch(
          table.snapshot().table(),
          "it has a column '%s', which is the name that a %s search adds. Rename the column."
              .formatted(kind.resultColumn(), kind));
    }
    StructType columns = table.columns().add(kind.resultColumn(), DataTypes.FloatType, false);
    for (String other : kind.otherColumns()) {
      columns =
          Arrays.stream(columns.fieldNames()).anyMatch(other::equalsIgnoreCase)
              ? columns
              : columns.add(other, DataTypes.FloatType, true);
    }
    return columns;
  }

  @Override
  public String name() {
    return "%s_search(%s)".formatted(kind, loaded.table());
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return schema;
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return MetadataColumns.of(loaded.schema());
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    Map<String, String> all = new HashMap<>(options.asCaseSensitiveMap());
    all.putAll(arguments.get());
    return new SearchScanBuilder(source.state(all), kind);
  }
}
