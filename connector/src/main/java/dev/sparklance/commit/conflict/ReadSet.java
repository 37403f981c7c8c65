package dev.sparklance.commit.conflict;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import java.util.List;

/** The rows that a statement's outcome depends on. */
public interface ReadSet {
  ReadSet EVERYTHING = (snapshot, fragments) -> DataFragment.liveRows(fragments);

  /** How many of these fragments' rows belong to the set. */
  long countIn(Snapshot snapshot, List<DataFragment> fragments);

  /** Whether a row of the set may have other values, in a fragment whose files have changed. */
  default boolean isRewrittenIn(Snapshot before, Snapshot after, int fragmentId) {
    return true;
  }
}
