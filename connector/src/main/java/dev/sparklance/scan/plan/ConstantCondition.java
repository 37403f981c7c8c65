package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.option.Options;
import dev.sparklance.statistics.TableStatistics;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Decides a condition for a whole fragment, if the columns that it tests are constant there. */
public final class ConstantCondition {

  private final TableStatistics statistics;
  private final List<FilterColumn> columns;
  private final RowCondition condition;
  private final Map<List<@Nullable Object>, Optional<Boolean>> verdicts = new HashMap<>();

  private ConstantCondition(
      TableStatistics statistics, List<FilterColumn> columns, RowCondition condition) {
    this.statistics = statistics;
    this.columns = columns;
    this.condition = condition;
  }

  /**
   * Nothing unless files can have bounds of all the {@code tested} columns, on which the condition
   * is.
   */
  public static Optional<ConstantCondition> of(
      Snapshot snapshot, Options options, StructType tested, RowCondition condition) {
    List<FilterColumn> columns =
        Arrays.stream(tested.fields())
            .flatMap(
                field ->
                    FilterColumn.bounded(snapshot.schema(), List.of(field.name()), options)
                        .filter(column -> column.type().equals(field.dataType()))
                        .stream())
            .toList();
    return Optional.of(
            new ConstantCondition(TableStatistics.of(snapshot, options), columns, condition))
        .filter(unused -> columns.size() == tested.size());
  }

  /**
   * Whether all rows pass or none does. Nothing if that takes a read, or the condition fails,
   * perhaps for rows that another filter drops.
   */
  public Optional<Boolean> decide(DataFragment fragment) {
    List<@Nullable Object> values = new ArrayList<>(columns.size());
    for (FilterColumn column : columns) {
      Bounds bounds = statistics.bounds(fragment, column);
      if (!bounds.isConstant()) {
        return Optional.empty();
      }
      values.add(bounds.min());
    }
    return verdicts.computeIfAbsent(values, this::evaluate);
  }

  private Optional<Boolean> evaluate(List<@Nullable Object> values) {
    try {
      return Optional.of(
          condition.holdsFor(
              new GenericInternalRow(
                  values.stream().<@Nullable Object>map(InternalRow::copyValue).toArray())));
    } catch (Exception e) {
      // Spark throws checked exceptions without declaring them.
      return Optional.empty();
    }
  }
}
