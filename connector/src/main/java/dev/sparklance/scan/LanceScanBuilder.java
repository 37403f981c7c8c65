package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.LanceFilter;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.plan.IndexExtremes;
import dev.sparklance.scan.task.ReadPath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownOffset;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/** Takes from Spark the parts of a query that Lance can do. */
public final class LanceScanBuilder
    implements SupportsPushDownV2Filters,
        SupportsPushDownRequiredColumns,
        SupportsPushDownLimit,
        SupportsPushDownOffset,
        SupportsPushDownTopN,
        SupportsPushDownAggregates {
  /** Lance sorts in memory, so a longer top-N is left to Spark, which can spill. */
  private static final int MAX_TOP_N = 100_000;

  static final int MAX_FILTERS = 200;

  private final TableState table;
  private final FilterTranslator translator;
  private final boolean enabled;
  private final List<Predicate> offered = new ArrayList<>();
  private final List<Predicate> pushed = new ArrayList<>();
  private final List<LanceFilter> filters = new ArrayList<>();
  private StructType columns;
  private List<ScanRequest.Ordering> order = List.of();
  private long limit = ReadSpec.NO_LIMIT;
  private long offset;
  private boolean counting;
  private Optional<IndexExtremes> extremes = Optional.empty();
  private LanceScan.Role role = LanceScan.Role.SOURCE;
  private Optional<Function<ReadSpec, MicroBatchStream>> streams = Optional.empty();

  public LanceScanBuilder(TableState table) {
    this.table = table;
    this.translator = new FilterTranslator(table.snapshot(), table.options());
    this.enabled = table.options().get(Settings.PUSHDOWN);
    this.columns = table.columns();
  }

  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    List<Predicate> forSpark = new ArrayList<>();
    for (Predicate predicate : predicates) {
      offered.add(predicate);
      Optional<LanceFilter> filter =
          translator
              .translate(predicate)
              .filter(unused -> filters.size() < MAX_FILTERS && !mentionsNull(predicate));
      if (filter.isPresent()) {
        pushed.add(predicate);
        filters.add(filter.get());
      }
      if (filter.isEmpty() || !filter.get().exact()) {
        forSpark.add(predicate);
      }
    }
    return forSpark.toArray(Predicate[]::new);
  }

  @Override
  public Predicate[] pushedPredicates() {
    return pushed.toArray(Predicate[]::new);
  }

  @Override
  public void pruneColumns(StructType required) {
    if (!counting && extremes.isEmpty()) {
      columns = required;
    }
  }

  @Override
  public boolean pushLimit(int rows) {
    if (!enabled || counting || extremes.isPresent() || offset > 0) {
      return false;
    }
    limit = Math.min(limit, rows);
    return true;
  }

  @Override
  public boolean pushTopN(SortOrder[] orders, int rows) {
    List<ScanRequest.Ordering> columnOrders =
        Arrays.stream(orders).flatMap(each -> ordering(each).stream()).toList();
    if (columnOrders.size() < orders.length
        || rows > MAX_TOP_N
        || limit != ReadSpec.NO_LIMIT
        || !pushLimit(rows)) {
      return false;
    }
    order = columnOrders;
    return true;
  }

  @Override
  public boolean isPartiallyPushed() {
    return !knowsPositions();
  }

  @Override
  public boolean pushOffset(int rows) {
    if (!enabled || counting || extremes.isPresent() || !knowsPositions()) {
      return false;
    }
    offset += rows;
    return true;
  }

  @Override
  public boolean supportCompletePushDown(Aggregation aggregation) {
    // Spark asks this first, and pushes the aggregation next.
    boolean ofWholeColumns =
        isUngrouped(aggregation) && offered.isEmpty() && table.options().get(Settings.USE_INDEX);
    extremes = ofWholeColumns ? IndexExtremes.find(table, aggregation) : Optional.empty();
    return extremes.map(IndexExtremes::areFinal).orElse(isCount(aggregation) && filters.isEmpty());
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    counting = isCount(aggregation);
    if (counting) {
      columns = new StructType();
    }
    extremes.ifPresent(found -> columns = found.columns());
    return counting || extremes.isPresent();
  }

  @Override
  public Scan build() {
    table.scans().add(List.copyOf(offered));
    Snapshot snapshot = table.snapshot();
    if (extremes.isPresent()) {
      ReadPath.INDEX_EXTREMES.log(snapshot);
      if (extremes.get().areFinal()) {
        return extremes.get().toScan(snapshot);
      }
      // Each row is its own MIN and MAX, which Spark goes on to combine.
      role = LanceScan.Role.AGGREGATED;
      pushed.add(extremes.get().candidates());
      translator.translate(extremes.get().candidates()).ifPresent(filters::add);
    }
    refuseSearchResults(snapshot, columns);
    SchemaDrift.requireReadable(snapshot, columns, table.options());
    StructType tested = RowCondition.columnsOf(pushed, table.columns());
    SchemaDrift.requireReadable(snapshot, tested, table.options());
    long limitPerSplit = knowsPositions() ? ReadSpec.NO_LIMIT : limit;
    ReadSpec spec =
        new ReadSpec(snapshot, columns, null, order, limitPerSplit, table.options()).where(filters);
    return new LanceScan(
            spec, new LanceScan.Pushed(pushed.toString(), offset, limit, counting), pushed, tested)
        .streamedBy(streams)
        .as(role);
  }

  /** Marks the scan as that of the target of a MERGE, UPDATE or DELETE. */
  public LanceScanBuilder ofChangedRows(boolean byFragment) {
    role = byFragment ? LanceScan.Role.TARGET_BY_FRAGMENT : LanceScan.Role.TARGET;
    return this;
  }

  /** Lets the scan serve as a stream's source. */
  public LanceScanBuilder streamedBy(Function<ReadSpec, MicroBatchStream> source) {
    streams = Optional.of(source);
    return this;
  }

  /** Refuses the hidden columns that only a search can fill. */
  public static void refuseSearchResults(Snapshot snapshot, StructType columns) {
    for (String name : columns.fieldNames()) {
      if (SearchSettings.RESULTS.contains(name)
          && snapshot.schema().find(List.of(name)).isEmpty()) {
        throw Refusal.columnNotFound(
            snapshot.table(),
            "this read has no '%s'. A vector search adds _distance, a text search _score, and a hybrid search _relevance_score."
                .formatted(name));
      }
    }
  }

  /** Spark logs each pushed predicate, and fails on a NULL decimal or binary in one. */
  private static boolean mentionsNull(Expression expression) {
    return (expression instanceof Literal<?> literal && literal.value() == null)
        || Arrays.stream(expression.children()).anyMatch(LanceScanBuilder::mentionsNull);
  }

  /** Whether the planner can tell in which fragment the n-th row of the result lies. */
  private boolean knowsPositions() {
    return filters.isEmpty() && order.isEmpty() && table.snapshot().capabilities().countsLiveRows();
  }

  private boolean isUngrouped(Aggregation aggregation) {
    return enabled
        && limit == ReadSpec.NO_LIMIT
        && offset == 0
        && aggregation.groupByExpressions().length == 0;
  }

  private boolean isCount(Aggregation aggregation) {
    return isUngrouped(aggregation)
        && aggregation.aggregateExpressions().length == 1
        && aggregation.aggregateExpressions()[0] instanceof CountStar;
  }

  private Optional<ScanRequest.Ordering> ordering(SortOrder order) {
    if (order.expression() instanceof NamedReference column
        && column.fieldNames().length == 1
        && column.fieldNames()[0].matches("\\w+")
        && translator.isOrdered(List.of(column.fieldNames()))) {
      return Optional.of(
          new ScanRequest.Ordering(
              column.fieldNames()[0],
              order.direction() == SortDirection.ASCENDING,
              order.nullOrdering() == NullOrdering.NULLS_FIRST));
    }
    return Optional.empty();
  }
}
