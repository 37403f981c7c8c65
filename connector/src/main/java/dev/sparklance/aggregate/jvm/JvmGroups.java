package dev.sparklance.aggregate.jvm;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.GroupSource;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.scan.task.SplitReader;
import java.util.Iterator;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates a split in the JVM. It hands its groups on whenever they take too much of the heap.
 */
public final class JvmGroups implements GroupSource {
  private final JvmAggregation aggregation;
  private final ReadSpec spec;
  private final SplitReader reader;
  private @Nullable GroupTable table;
  private boolean aggregated = true;

  public JvmGroups(JvmAggregation aggregation, ReadSpec spec, Split split) {
    this.aggregation = aggregation;
    this.spec = spec;
    reader = new SplitReader(spec, split);
  }

  @Override
  public boolean isAggregated() {
    return aggregated;
  }

  @Override
  public Optional<Iterator<InternalRow>> next() {
    while ((table == null || !table.isFull(spec.costs().mostHeapGroupBytes())) && reader.next()) {
      table = table == null ? new GroupTable(aggregation, spec.columns()) : table;
      if (!table.add(reader.get())) {
        aggregated = false;
        return Optional.of(reader.get().rowIterator());
      }
    }
    Optional<Iterator<InternalRow>> groups = Optional.ofNullable(table).map(GroupTable::rows);
    groups.ifPresent(unused -> ReadPath.JVM_AGGREGATE.log(spec.snapshot()));
    table = null;
    aggregated = true;
    return groups;
  }

  @Override
  public void close() {
    reader.close();
  }
}
