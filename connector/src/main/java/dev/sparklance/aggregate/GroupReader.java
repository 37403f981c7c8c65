package dev.sparklance.aggregate;

import dev.sparklance.aggregate.jvm.JvmGroups;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.ScanRange;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.AggregatingReader;
import dev.sparklance.scan.task.GroupSource;
import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** One task's groups, as Spark's own first stage gives them. A group may come more than once. */
public final class GroupReader implements Iterator<InternalRow>, AutoCloseable {
  /** What the task adds to. */
  public record Metrics(SQLMetric groups, SQLMetric fragmentsByLance, SQLMetric fragmentsBySpark)
      implements Serializable {
    static Metrics unreported() {
      SQLMetric unused = new SQLMetric("sum", 0);
      return new Metrics(unused, unused, unused);
    }
  }

  private final PartialAggregation aggregation;
  private final Metrics metrics;
  private final Deque<List<FragmentSlice>> runs;
  private final UnsafeProjection ofLance;
  private final UnsafeProjection ofSpark;
  private @Nullable Function<Iterator<InternalRow>, Stream<InternalRow>> fallback;
  private @Nullable GroupSource reader;
  private Iterator<InternalRow> groups = Collections.emptyIterator();
  private boolean byLance;

  public GroupReader(PartialAggregation aggregation, Split split, Metrics metrics) {
    this.aggregation = aggregation;
    this.metrics = metrics;
    runs = aggregation.runs(split);
    List<Expression> partial = aggregation.query.partial();
    ofLance = UnsafeProjection.create(Scala.seq(partial));
    ofSpark =
        UnsafeProjection.create(
            partial.stream().map(Expression::dataType).toArray(DataType[]::new));
  }

  @Override
  public boolean hasNext() {
    while (!groups.hasNext()) {
      Optional<Iterator<InternalRow>> batch = reader == null ? Optional.empty() : reader.next();
      if (reader != null && batch.isPresent()) {
        byLance = reader.isAggregated();
        groups = byLance ? batch.get() : aggregateHere(batch.get());

      } else if (runs.isEmpty()) {
        return false;
      } else {
        start(runs.remove());
      }
    }
    return true;
  }

  @Override
  public UnsafeRow next() {
    metrics.groups().add(1);
    return (byLance ? ofLance : ofSpark).apply(groups.next());
  }

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
    }
  }

  private void start(List<FragmentSlice> slices) {
    close();
    GroupQuery query = aggregation.query;
    reader =
        aggregation.inJvm
            ? new JvmGroups(query.inJvm(), aggregation.spec, Split.ofSlices(slices))
            : new AggregatingReader(
                aggregation.spec, new ScanRange.Fragments(slices), query.plan(), query.results());
    byLance = reader.isAggregated();

    (byLance ? metrics.fragmentsByLance() : metrics.fragmentsBySpark()).add(slices.size());
  }

  private Iterator<InternalRow> aggregateHere(Iterator<InternalRow> rows) {
    if (fallback == null) {
      fallback = aggregation.fallback.compile();
    }
    return fallback.apply(rows).iterator();
  }
}
