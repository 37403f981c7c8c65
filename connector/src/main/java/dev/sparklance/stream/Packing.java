package dev.sparklance.stream;

import dev.sparklance.scan.plan.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** Shares pieces of work out among tasks, in their order. */
final class Packing {
  /** What opening a fragment costs, and the least work worth a task, both as bytes read. */
  private static final long OPEN_COST = 64 << 10;

  private static final long LEAST_TASK_COST = 512 << 10;

  private Packing() {}

  static <T> List<List<T>> pack(List<T> pieces, ToLongFunction<T> bytes) {
    long total = pieces.stream().mapToLong(bytes).sum() + OPEN_COST * pieces.size();
    long share = total / SparkSession.active().sparkContext().defaultParallelism();
    long target =
        Math.min(SQLConf.get().filesMaxPartitionBytes(), Math.max(LEAST_TASK_COST, share));
    List<List<T>> tasks = new ArrayList<>();
    long room = 0;
    for (T piece : pieces) {
      if (room <= 0) {
        tasks.add(new ArrayList<>());
        room = target;
      }
      tasks.get(tasks.size() - 1).add(piece);
      room -= OPEN_COST + bytes.applyAsLong(piece);
    }
    return tasks;
  }

  static long bytes(Split split) {
    return split.slices().stream()
        .mapToLong(slice -> (slice.to() - slice.from()) * slice.fragment().bytesPerRow())
        .sum();
  }
}
