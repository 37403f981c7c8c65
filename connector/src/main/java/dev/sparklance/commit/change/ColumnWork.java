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

  /**
   * This work as the driver can do it for a few rows, if each value is computed from its row alone.
   */
  default Optional<ColumnWork> onDriver(Snapshot snapshot) {
    return Optional.empty();
  }
}
