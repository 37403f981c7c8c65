package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.CheckConstraints;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Stops the writes that began before a purge or a new constraint, and that would commit after it.
 */
public final class LateWrites {
  /** The property that holds the version which the last purge made. */
  public static final String PURGED_AT = "spark.purged_at_version";

  private LateWrites() {}

  static void check(Change change, Snapshot latest) {
    long read = change.base().map(Snapshot::version).orElse(0L);
    long purged = NumberUtils.toLong(latest.properties().get(PURGED_AT));
    if (read < purged
        && purged <= latest.version()
        && !(change.written().isEmpty() && change.otherFiles().isEmpty())) {
      throw new ConflictException(
          change.table(), "a concurrent purge_deleted, which deletes all uncommitted files");
    }
    CheckConstraints now = CheckConstraints.of(latest.properties());
    if (!now.isEmpty() && change.writesNewValues() && !now.without(enforcedBy(change)).isEmpty()) {
      throw new ConflictException(
          change.table(), "a new CHECK constraint, against which its rows were not checked");
    }
  }

  private static CheckConstraints enforcedBy(Change change) {
    return CheckConstraints.of(change.base().map(Snapshot::properties).orElse(Map.of()));
  }
}
