package dev.sparklance.scan;

import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.IndexExtremes;
import dev.sparklance.scan.plan.StatisticsAggregation;
import dev.sparklance.scan.task.ReadPath;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownOffset;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/** Takes from Spark the parts of a query that Lance can do, and picks the scan that does them. */
public final class LanceScanBuilder extends FilteringScanBuilder
    implements SupportsPushDownLimit,
        SupportsPushDownOffset,
        SupportsPushDownTopN,
        SupportsPushDownAggregates {
  private final boolean enabled;
  private final Function<ReadSpec, MicroBatchStream> stream;
  private List<ScanRequest.Ordering> order = List.of();
  private long limit = ReadSpec.NO_LIMIT;
  private long offset;
  private boolean counting;
  private Optional<IndexExtremes> extremes = Optional.empty();
  private Optional<StatisticsAggregation> summary = Optional.empty();

  /** Spark says only after it has built a scan whether that is to be a stream's source. */
  public LanceScanBuilder(
      TableState table, ScanHints hints, Function<ReadSpec, MicroBatchStream> stream) {
    super(table, hints);
    this.stream = stream;
    enabled = table.options().get(Settings.PUSHDOWN);
  }

  @Override
  public void pruneColumns(StructType required) {
    if (!isAggregated()) {
      columns = required;
    }
  }

  @Override
  public boolean pushLimit(int rows) {
    if (!enabled || isAggregated() || offset > 0) {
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
        || rows > CostModel.MOST_TOP_N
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
    if (!enabled || isAggregated() || !knowsPositions()) {
      return false;
    }
    offset += rows;
    return true;
  }

  @Override
  public boolean supportCompletePushDown(Aggregation aggregation) {
    // Spark asks this first, and pushes the aggregation next.
    ReadSpec rows = filters.applyTo(unfiltered());
    if (isCount(aggregation) && rows.keepsAll()) {
      return true;
    }
    summary =
        enabled && limit == ReadSpec.NO_LIMIT && offset == 0
            ? StatisticsAggregation.of(rows, aggregation)
            : Optional.empty();
    if (summary.filter(StatisticsAggregation::isFinal).isPresent()) {
      return true;
    }
    boolean ofWholeColumns =
        isUngrouped(aggregation) && !wasOfferedFilters && table.options().get(Settings.USE_INDEX);
    extremes = ofWholeColumns ? IndexExtremes.find(table, aggregation) : Optional.empty();
    summary = summary.filter(unused -> extremes.isEmpty());
    return extremes.filter(IndexExtremes::areFinal).isPresent();
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    counting = isCount(aggregation) && summary.isEmpty();
    if (counting) {
      columns = new StructType();
    }
    extremes.ifPresent(found -> columns = found.columns());
    summary.ifPresent(
        found -> columns = RowCondition.columnsNamed(found.columns(), table.columns()));
    return isAggregated();
  }

  @Override
  public Scan build() {
    ReadSpec spec = spec();
    if (extremes.isPresent()) {
      ReadPath.INDEX_EXTREMES.log(table.snapshot());
      return extremes.get().areFinal()
          ? extremes.get().toScan(table.snapshot())
          : new ExtremesScan(spec, extremes.get().candidates(), translator);
    } else if (summary.isPresent()) {
      ReadPath.STATISTICS.log(table.snapshot());
      return summary.get().isFinal()
          ? summary.get().toScan()
          : new MeasuresScan(spec, filters.pushed(), summary.get());
    } else if (counting) {
      return new CountScan(spec, filters.pushed());
    } else if (limit != ReadSpec.NO_LIMIT || offset > 0) {
      return new LimitScan(
          knowsPositions() ? spec : spec.first(limit, order), filters.pushed(), offset, limit);
    }
    return new TableScan(spec, filters.pushed(), hints, stream);
  }

  private boolean isAggregated() {
    return counting || extremes.isPresent() || summary.isPresent();
  }

  /** Whether the planner can tell in which fragment the n-th row of the result lies. */
  private boolean knowsPositions() {
    return filters.pushed().isEmpty()
        && hints.fragments() == null
        && order.isEmpty()
        && table.snapshot().capabilities().countsLiveRows();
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
