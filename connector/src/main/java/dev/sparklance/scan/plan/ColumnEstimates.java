package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.statistics.TableStatistics;
import dev.sparklance.table.DataFragment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * The column statistics that Spark's optimizer takes, for the fragments that a read does not skip.
 */
public final class ColumnEstimates {

  private record Estimate(
      Optional<Object> min,
      Optional<Object> max,
      OptionalLong nullCount,
      OptionalLong distinctCount)
      implements ColumnStatistics {}

  private ColumnEstimates() {}

  public static Map<NamedReference, ColumnStatistics> of(ReadSpec spec, Skipping skipping) {
    Snapshot snapshot = spec.snapshot();
    Map<NamedReference, ColumnStatistics> columns = new HashMap<>();
    if (!snapshot.capabilities().canReadParts()) {
      return columns;
    }
    List<DataFragment> fragments = skipping.fragments();
    // Spark asks for them whether or not it will use them.
    if ((long) fragments.size() * spec.columns().size() > CostModel.MOST_UNASKED_BOUNDS
        && !SQLConf.get().cboEnabled()) {
      return columns;
    }
    TableStatistics statistics = TableStatistics.of(snapshot, spec.options());
    for (String name : spec.columns().fieldNames()) {
      FilterColumn.bounded(snapshot.schema(), List.of(name), spec.options())
          .ifPresent(
              column -> {
                List<Bounds> all =
                    fragments.stream()
                        .map(fragment -> statistics.bounds(fragment, column))
                        .toList();
                if (all.stream().allMatch(bounds -> bounds.nulls() >= 0)) {
                  columns.put(
                      Expressions.column(QuotingUtils.quoteIdentifier(name)),
                      estimate(column, all, DataFragment.liveRows(fragments)));
                }
              });
    }
    return columns;
  }

  /** Those of one column. Its distinct values are the most that its bounds leave room for. */
  public static ColumnStatistics of(ReadSpec spec, Skipping skipping, FilterColumn column) {
    TableStatistics statistics = TableStatistics.of(spec.snapshot(), spec.options());
    List<Bounds> all =
        skipping.fragments().stream().map(fragment -> statistics.bounds(fragment, column)).toList();
    return estimate(column, all, skipping.rows());
  }

  private static Estimate estimate(FilterColumn column, List<Bounds> all, long rows) {
    DataType type = column.type();
    List<Bounds> filled = all.stream().filter(Bounds::mayHoldValues).toList();
    // The optimizer takes each bound for a finite double.
    boolean ranged =
        (type instanceof NumericType || type instanceof DateType || type instanceof TimestampType)
            && filled.stream().allMatch(bounds -> isFinite(bounds.min()) && isFinite(bounds.max()));
    Optional<Object> min =
        filled.stream().filter(unused -> ranged).map(Bounds::min).min(column.order());
    Optional<Object> max =
        filled.stream().filter(unused -> ranged).map(Bounds::max).max(column.order());
    OptionalLong distinct = OptionalLong.empty();
    if (filled.stream().allMatch(Bounds::isConstant)) {
      distinct = OptionalLong.of(filled.stream().map(Bounds::min).distinct().count());
    } else if ((type instanceof IntegralType || type instanceof DateType)
        && min.isPresent()
        && max.isPresent()) {
      distinct =
          OptionalLong.of(
              (long)
                  Math.min(
                      (double) rows,
                      ((Number) max.get()).doubleValue() - ((Number) min.get()).doubleValue() + 1));
    }
    return new Estimate(
        min,
        max,
        OptionalLong.of(Math.min(rows, all.stream().mapToLong(Bounds::nulls).sum())),
        distinct);
  }

  private static boolean isFinite(@Nullable Object bound) {
    return bound != null
        && (!(bound instanceof Number number) || Double.isFinite(number.doubleValue()));
  }
}
