package dev.sparklance.stream;

import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** Shares pieces of work out among tasks, in their order. */
final class Packing {

  private Packing() {}

  static <T> List<List<T>> pack(List<T> pieces, ToLongFunction<T> bytes, CostModel costs) {
    long total = pieces.stream().mapToLong(bytes).sum() + costs.fragmentOpenBytes() * pieces.size();
    long share = total / SparkSession.active().sparkContext().defaultParallelism();
    long target =
        Math.min(SQLConf.get().filesMaxPartitionBytes(), Math.max(costs.leastSplitBytes(), share));
    List<List<T>> tasks = new ArrayList<>();
    long room = 0;
    for (T piece : pieces) {
      if (room <= 0) {
        tasks.add(new ArrayList<>());
        room = target;
      }
      tasks.get(tasks.size() - 1).add(piece);
      room -= costs.fragmentOpenBytes() + bytes.applyAsLong(piece);
    }
    return tasks;
  }

  static long bytes(Split split) {
    return split.slices().stream()
        .mapToLong(slice -> slice.rows() * slice.fragment().bytesPerRow())
        .sum();
  }
}
