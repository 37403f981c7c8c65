package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** The best k of the hits that it is shown. A tie goes to the lower row id. */
final class BestHits {
  private static final Comparator<SearchHit> BY_VALUE =
      Comparator.comparingDouble(SearchHit::value);

  private final int k;
  private final float most;
  private final TreeSet<SearchHit> best;
  private final Set<Long> rowIds = new HashSet<>();

  private BestHits(int k, float most, Comparator<SearchHit> order) {
    this.k = k;
    this.most = most;
    this.best = new TreeSet<>(order.thenComparingLong(SearchHit::rowId));
  }

  static BestHits nearest(Wanted wanted) {
    return new BestHits(wanted.k(), wanted.maxDistance(), BY_VALUE);
  }

  static BestHits highest(int k) {
    return new BestHits(k, Float.POSITIVE_INFINITY, BY_VALUE.reversed());
  }

  /** Whether a hit would be among the best so far. NaN has no rank. */
  private boolean admits(SearchHit hit) {
    return hit.value() <= most && (!isFull() || best.comparator().compare(hit, best.last()) < 0);
  }

  /** An index that another client updated may give a row twice. */
  void add(SearchHit hit) {
    if (!admits(hit) || !rowIds.add(hit.rowId())) {
      return;
    }
    best.add(hit);
    if (best.size() > k) {
      rowIds.remove(Objects.requireNonNull(best.pollLast()).rowId());
    }
  }

  boolean isFull() {
    return best.size() >= k;
  }

  /** The best first. */
  List<SearchHit> toList() {
    return new ArrayList<>(best);
  }
}
