package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.option.Options;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.scan.TableState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Checks a search, and takes only columns from Spark: a WHERE clause applies after the search. */
final class SearchScanBuilder implements SupportsPushDownRequiredColumns {
  private record Search(String description, Supplier<List<SearchHit>> hits) {}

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

    HitRows rows = HitRows.of(table, columns, kind);
    Options options = table.options();
    int offset = options.get(SearchSettings.OFFSET);
    int wanted =
        (int)
            Math.min(
                (long) Wanted.of(options).k() + offset,
                Math.min(table.snapshot().countRows(), Integer.MAX_VALUE));
    RowFilter.Planned filter = RowFilter.plan(table);
    List<Search> planned = searches(filter.lancesPart(), wanted);
    String description =
        "Lance version %d, Search: %s, K: %d, Filter: %s, ReadSchema: %s"
            .formatted(
                table.snapshot().version(),
                planned.stream().map(Search::description).toList(),
                options.get(SearchSettings.K),
                filter,
                columns.simpleString());
    return new HitScan(
        rows,
        description,
        () -> {
          if (wanted == 0) {
            return List.of();
          }
          List<Search> searches =
              filter.query().isEmpty() ? planned : searches(filter.run(), wanted);
          List<List<SearchHit>> rankings =
              searches.stream().map(search -> search.hits().get()).toList();
          List<SearchHit> best =
              kind == SearchKind.HYBRID ? RankFusion.of(rankings, wanted) : rankings.get(0);
          return best.subList(Math.min(offset, best.size()), best.size());
        });
  }

  private List<Search> searches(RowFilter filter, int wanted) {
    List<Search> searches = new ArrayList<>();
    if (kind != SearchKind.TEXT) {
      VectorSearch search = VectorSearch.of(table, filter);
      float[][] query =
          search.check(
              QueryVectors.parse(
                  table.snapshot().table(), table.options().get(SearchSettings.QUERY_VECTOR)));
      searches.add(
          new Search(
              search.toString(),
              () ->
                  search.find(
                      query,
                      Wanted.of(table.options()).withCount(wanted),
                      SearchLocation.OVER_EXECUTORS)));
    }
    if (kind != SearchKind.VECTOR) {
      TextSearch search =
          TextSearch.of(
              table,
              kind == SearchKind.TEXT ? SearchSettings.COLUMN : SearchSettings.TEXT_COLUMN,
              filter);
      searches.add(new Search(search.toString(), () -> search.find(wanted)));
    }
    return searches;
  }
}
