package dev.sparklance.commit.change;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Work on each fragment that a change of columns needs before it can be committed. */
public interface ColumnWork {
  /** Returns the new data file of each of these fragments that gets one, by fragment id. */
  Map<Integer, DataFragment> perform(Snapshot snapshot, List<DataFragment> fragments);

  /** The same work without a Spark job, for a few rows, if each needs nothing but itself. */
  default Optional<ColumnWork> onDriver(Snapshot snapshot) {
    return Optional.empty();
  }
}
