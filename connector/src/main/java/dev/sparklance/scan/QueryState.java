package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.join.KeyFinder;
import dev.sparklance.scan.plan.RuntimeFilterBudget;
import dev.sparklance.spark.QueryLocal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * What the scans of the query being planned share: one version of each table, the keys of its
 * joins, and the runtime filters.
 */
public final class QueryState {
  private static final QueryLocal<QueryState> CURRENT = new QueryLocal<>(QueryState::new);

  private final Map<Location, Snapshot> versions = new ConcurrentHashMap<>();

  private final RuntimeFilterBudget runtimeFilters = new RuntimeFilterBudget();

  private final KeyFinder joinKeys = new KeyFinder();

  private QueryState() {}

  public static QueryState current() {
    return CURRENT.get();
  }

  /** The latest version when this query first asked, so that all of it sees the same one. */
  public Snapshot latest(TableRef table) {
    return latest(table, () -> Snapshot.latest(table));
  }

  /** The same, for a caller that may know it already. */
  public Snapshot latest(TableRef table, Supplier<Snapshot> find) {
    Snapshot pinned = versions.computeIfAbsent(table.location(), location -> find.get());
    return new Snapshot(table, pinned.version(), pinned.createdAt());
  }

  public KeyFinder joinKeys() {
    return joinKeys;
  }

  public RuntimeFilterBudget runtimeFilters() {
    return runtimeFilters;
  }
}
