package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.plan.RuntimeFilterBudget;
import dev.sparklance.spark.QueryLocal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/** What the query being planned has seen of Lance tables. */
public final class QueryState {
  private static final QueryLocal<QueryState> CURRENT = new QueryLocal<>(QueryState::new);

  private final Map<Location, Snapshot> versions = new ConcurrentHashMap<>();
  private final IdentityHashMap<Object, List<List<Predicate>>> scans = new IdentityHashMap<>();
  private final RuntimeFilterBudget runtimeFilters = new RuntimeFilterBudget();

  private QueryState() {}

  public static QueryState current() {
    return CURRENT.get();
  }

  /** The latest version when this query first asked, so that all of it sees the same one. */
  public Snapshot latest(TableRef table) {
    Snapshot pinned =
        versions.computeIfAbsent(table.location(), location -> Snapshot.latest(table));
    return new Snapshot(table, pinned.version(), pinned.createdAt());
  }

  public RuntimeFilterBudget runtimeFilters() {
    return runtimeFilters;
  }

  /** The filters offered to each scan built on a handle so far. The list grows with more. */
  public synchronized List<List<Predicate>> scansOf(Object handle) {
    return scans.computeIfAbsent(handle, unused -> new CopyOnWriteArrayList<>());
  }
}
