package dev.sparklance.search;

import dev.sparklance.error.Refusal;
import dev.sparklance.filter.Filter;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.scan.FilteringScanBuilder;
import dev.sparklance.scan.LanceScan;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.spark.Cluster;
import dev.sparklance.spark.InnerQuery;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.ColumnNames;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A search's {@code filter}. Spark plans it as a query for row ids. If Lance cannot take all of it,
 * that query runs when the search does.
 *
 * @param pushed what Lance applies
 * @param fragments the only ones with a row that passes, unless it is null
 * @param rowIds the rows that pass, if Lance's filter lets through more
 * @param excluded rows that do not pass after all
 */
public record RowFilter(
    Filter pushed,
    @Nullable RoaringBitmap fragments,
    @Nullable Roaring64NavigableMap rowIds,
    @Nullable Roaring64NavigableMap excluded)
    implements Serializable {
  public static final RowFilter NONE = new RowFilter(Filter.all(), null, null, null);

  /**
   * A filter that has been planned, and has run nothing yet.
   *
   * @param query gives the ids of the rows that pass, unless {@code pushed} is the whole filter
   */
  public record Planned(
      Filter pushed, @Nullable RoaringBitmap fragments, Optional<LogicalPlan> query) {
    /** Enough of the filter to check and describe a search, but not to run it. */
    public RowFilter lancesPart() {
      return new RowFilter(pushed, fragments, null, null);
    }

    public RowFilter run() {
      return new RowFilter(pushed, fragments, query.map(RowFilter::collect).orElse(null), null);
    }

    @Override
    public String toString() {
      return query.isPresent() ? "by Spark" : pushed.keepsAll() ? "none" : "by Lance";
    }
  }

  /** The version that the search reads, whatever is the latest by now. */
  private record Pinned(TableState table)
      implements SupportsRead, SupportsMetadataColumns, ScanHints.Source {

    @Override
    public TableState state(Map<String, String> callOptions) {
      return new TableState(
          table.snapshot(), table.columns(), table.options().without(SearchSettings.ALL));
    }

    @Override
    public String name() {
      return table.snapshot().table().name();
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
      return table.columns();
    }

    @Override
    public MetadataColumn[] metadataColumns() {
      return MetadataColumns.of(table.snapshot().schema());
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      return FilteringScanBuilder.ofFilterAlone(table, ScanHints.of(options));
    }
  }

  public static Planned plan(TableState table) {
    Optional<String> condition = table.options().given(SearchSettings.FILTER);
    if (condition.isEmpty()) {
      return new Planned(Filter.all(), null, Optional.empty());
    }
    LogicalPlan plan = InnerQuery.optimize(analyze(table, condition.get()));
    LogicalPlan leaf = plan;
    boolean whole = true;
    while (leaf instanceof Project
        || leaf instanceof org.apache.spark.sql.catalyst.plans.logical.Filter) {
      whole &= leaf instanceof Project;
      leaf = leaf.children().head();
    }
    if (leaf instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof LanceScan scan) {
      ReadSpec read = scan.spec();
      return new Planned(
          read.filter(),
          read.fragments(),
          whole && read.fragments() == null ? Optional.empty() : Optional.of(plan));
    }
    return new Planned(Filter.all(), null, Optional.of(plan));
  }

  boolean allows(long rowId) {
    return (rowIds == null || rowIds.contains(rowId))
        && (excluded == null || !excluded.contains(rowId));
  }

  /** Lets through only the rows of some hits. */
  static RowFilter only(List<Long> rows) {
    return new RowFilter(
        Filter.all(),
        null,
        Roaring64NavigableMap.bitmapOf(rows.stream().mapToLong(Long::longValue).toArray()),
        null);
  }

  RowFilter without(Roaring64NavigableMap rows) {
    return new RowFilter(pushed, fragments, rowIds, rows);
  }

  /** A read of one column, and the row id after it, for the rows that pass Lance's filter. */
  ReadSpec read(TableState table, Field column) {
    StructType columns =
        new StructType()
            .add(SparkTypes.of(table.options()).field(column))
            .add(ColumnNames.ROW_ID, DataTypes.LongType, false);
    return ReadSpec.of(table.snapshot(), columns, table.options()).where(pushed).within(fragments);
  }

  private static LogicalPlan analyze(TableState table, String condition) {
    try {
      return InnerQuery.frame(InnerQuery.relation(new Pinned(table)))
          .where(condition)
          .select(ColumnNames.ROW_ID)
          .queryExecution()
          .analyzed();
    } catch (Exception e) {
      if (e instanceof AnalysisException invalid) {
        throw Refusal.invalidArgument(
            table.snapshot().table(),
            "the filter \"%s\" is not a condition on its columns in Spark SQL: %s"
                .formatted(condition, invalid.getSimpleMessage()));
      }
      throw e;
    }
  }

  private static Roaring64NavigableMap collect(LogicalPlan plan) {
    Roaring64NavigableMap all = new Roaring64NavigableMap();
    Cluster.withSessionSettings(
            () ->
                InnerQuery.prepare(plan)
                    .execute()
                    .toJavaRDD()
                    .mapPartitions(
                        rows -> {
                          Roaring64NavigableMap ids = new Roaring64NavigableMap();
                          rows.forEachRemaining(row -> ids.addLong(row.getLong(0)));
                          ids.runOptimize();
                          return List.of(new Shipped(ids)).iterator();
                        })
                    .collect())
        .forEach(ids -> all.or((Roaring64NavigableMap) ids.open()));
    return all;
  }
}
