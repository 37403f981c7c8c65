package dev.sparklance.scan.plan;

import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.statistics.TableStatistics;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that a fragment's statistics may answer.
 *
 * @param column a top-level one, or null in COUNT(*)
 */
public record Measure(Kind kind, @Nullable FilterColumn column) implements Serializable {

  public enum Kind {
    COUNT,
    MIN,
    MAX
  }

  static Optional<Measure> of(
      AggregateFunc function, Function<Expression, Optional<FilterColumn>> columns) {
    if (function instanceof CountStar) {
      return Optional.of(new Measure(Kind.COUNT, null));
    }
    Kind kind =
        function instanceof Min
            ? Kind.MIN
            : function instanceof Max
                ? Kind.MAX
                : function instanceof Count count && !count.isDistinct() ? Kind.COUNT : null;
    return kind == null
        ? Optional.empty()
        : columns.apply(function.children()[0]).map(column -> new Measure(kind, column));
  }

  public DataType type() {
    return kind == Kind.COUNT || column == null ? DataTypes.LongType : column.type();
  }

  /** Its value for no rows. */
  public @Nullable Object initial() {
    return kind == Kind.COUNT ? Long.valueOf(0) : null;
  }

  /** Its value for the rows of two others. */
  public @Nullable Object merge(@Nullable Object one, @Nullable Object other) {
    if (one == null || other == null) {
      return one == null ? other : one;
    } else if (kind == Kind.COUNT || column == null) {
      return (Long) one + (Long) other;
    }
    return (column.order().compare(one, other) <= 0) == (kind == Kind.MIN) ? one : other;
  }

  /** Bounds include deleted rows, so they tell less of a fragment that has some. */
  boolean isKnown(DataFragment fragment, TableStatistics statistics) {
    if (column == null) {
      return true;
    }
    Bounds bounds = statistics.bounds(fragment, column);
    boolean whole = fragment.deletions() == null;
    return bounds.isConstant()
        || (kind == Kind.COUNT
            ? bounds.nulls() == 0 || (whole && bounds.nulls() > 0)
            : whole && bounds.exact());
  }

  /** Its value for all live rows of a fragment, if that {@link #isKnown}. */
  @Nullable Object valueIn(DataFragment fragment, TableStatistics statistics) {
    if (column == null) {
      return fragment.liveRows();
    }
    Bounds bounds = statistics.bounds(fragment, column);
    return switch (kind) {
      case COUNT -> Math.min(fragment.liveRows(), bounds.values());
      case MIN -> bounds.min();
      case MAX -> bounds.max();
    };
  }

  @Override
  public String toString() {
    return "%s(%s)".formatted(kind, column == null ? "*" : column.path().get(0));
  }
}
