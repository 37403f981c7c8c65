package dev.sparklance.index;

import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;

/** The whole fragments that one task is dealt. */
public record FragmentGroup(List<Integer> ids) implements Serializable {

  /** At most one group for each core, with about as many rows in each. */
  public static List<FragmentGroup> deal(List<DataFragment> fragments) {
    return deal(fragments, SparkSession.active().sparkContext().defaultParallelism());
  }

  /** Neighbours stay together, since Lance compacts only fragments that the same segments cover. */
  static List<FragmentGroup> deal(List<DataFragment> fragments, int tasks) {
    double total = Math.max(1, DataFragment.liveRows(fragments));
    Map<Integer, List<Integer>> groups = new TreeMap<>();
    long before = 0;
    for (DataFragment fragment : fragments) {
      int task = Math.min(tasks - 1, (int) ((before + fragment.liveRows() / 2.0) / total * tasks));
      groups.computeIfAbsent(task, unused -> new ArrayList<>()).add(fragment.id());
      before += fragment.liveRows();
    }
    return groups.values().stream().map(FragmentGroup::new).toList();
  }
}
