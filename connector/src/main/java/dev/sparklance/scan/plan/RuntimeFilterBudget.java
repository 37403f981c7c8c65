package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Picks the scans of one query that invite runtime filters. Spark copies the other side of a join
 * for each such filter, with the copies that it holds already, so each scan can double the plan.
 */
public final class RuntimeFilterBudget {

  /** The columns for which a scan takes runtime filters. */
  public enum Invitation {
    NONE,
    PARTITIONS,
    ALL
  }

  private final List<Snapshot> scanned = new ArrayList<>();
  private boolean withheld;

  /** Leaves the query without runtime filters. */
  public synchronized void withhold() {
    withheld = true;
  }

  /** Enters a scan. Once the query has built them all, the result says what it may invite. */
  public synchronized Supplier<Invitation> enter(Snapshot table) {
    int scan = scanned.size();
    scanned.add(table);
    return () -> invitationOf(scan);
  }

  /** Any scan takes them for its partitions, as one of Parquet does. */
  private synchronized Invitation invitationOf(int scan) {
    return withheld ? Invitation.NONE : allows(scan) ? Invitation.ALL : Invitation.PARTITIONS;
  }

  /** The scans of the largest tables have the most to gain. */
  private boolean allows(int scan) {
    long[] rows = scanned.stream().mapToLong(Snapshot::countRows).toArray();
    return IntStream.range(0, rows.length)
        .boxed()
        .sorted(Comparator.comparingLong(each -> -rows[each]))
        .limit(CostModel.MOST_RUNTIME_FILTERED_SCANS)
        .anyMatch(each -> each == scan);
  }
}
