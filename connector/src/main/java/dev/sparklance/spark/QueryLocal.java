package dev.sparklance.spark;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import scala.Option;

/**
 * A value that belongs to the query being planned. Spark's connector API has no notion of a query,
 * but its optimizer builds all of a query's scans and its write under one planning tracker.
 */
public final class QueryLocal<T> {
  private final Map<QueryPlanningTracker, T> values =
      Collections.synchronizedMap(new WeakHashMap<>());
  private final Supplier<T> initial;

  public QueryLocal(Supplier<T> initial) {
    this.initial = initial;
  }

  /** This query's value, or a new one outside the planning of any query. */
  public T get() {
    Option<QueryPlanningTracker> query = QueryPlanningTracker.get();
    return query.isEmpty()
        ? initial.get()
        : values.computeIfAbsent(query.get(), unused -> initial.get());
  }
}
