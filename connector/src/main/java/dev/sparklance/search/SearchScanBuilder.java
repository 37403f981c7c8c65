package dev.sparklance.search;

import dev.sparklance.scan.TableState;
import java.util.Arrays;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Checks a search, and takes only columns from Spark: a WHERE clause applies after the search. */
final class SearchScanBuilder implements SupportsPushDownRequiredColumns {

  private final TableState table;
  private final SearchKind kind;
  private StructType columns;

  SearchScanBuilder(TableState table, SearchKind kind) {
    this.table = table;
    this.kind = kind;
    this.columns = SearchTable.withResult(table, kind);
  }

  /** Rows are fetched with their structs whole. */
  @Override
  public void pruneColumns(StructType required) {
    StructType stored = table.columns();
    columns =
        new StructType(
            Arrays.stream(required.fields())
                .map(
                    field ->
                        stored.getFieldIndex(field.name()).isDefined()
                            ? stored.apply(field.name())
                            : field)
                .toArray(StructField[]::new));
  }

  @Override
  public Scan build() {
    return new HitScan(HitRows.of(table, columns, kind), new Search(table, kind));
  }
}
