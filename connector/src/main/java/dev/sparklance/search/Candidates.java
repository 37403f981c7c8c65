package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.VectorScan;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The rows that an index has named for one query, with their true distances. */
public final class Candidates {
  /** Fewer rows than this could pass a check by chance. */
  private static final int LEAST_CHECKED = 10;

  private static final int CHECKED_PER_MISS = 20;

  private final VectorScan scan;
  private final ExactSearch exact;
  private final float[][] query;
  private final int wanted;
  private final Map<VectorScan.Effort, List<VectorScan.Ranking>> rankings = new HashMap<>();

  /** NaN for a row that is gone, fails the filter or has no distance. */
  private final Map<Long, Float> distances = new HashMap<>();

  private final BestHits nearest;

  Candidates(VectorScan scan, ExactSearch exact, float[][] query, int wanted) {
    this.scan = scan;
    this.exact = exact;
    this.query = query;
    this.wanted = wanted;
    this.nearest = BestHits.nearest(Wanted.nearest(checked()));
  }

  /** The number of nearest rows that a search is judged by. */
  int checked() {
    return Math.max(wanted, LEAST_CHECKED);
  }

  /** The index's ranking for each vector of the query. */
  List<List<SearchHit>> ask(VectorScan.Effort effort) {
    return rankings(effort).stream().map(VectorScan.Ranking::hits).toList();
  }

  /** The vectors that the index goes through for an effort. */
  long compared(VectorScan.Effort effort) {
    return rankings(effort).stream().mapToLong(VectorScan.Ranking::compared).sum();
  }

  void measure(List<List<SearchHit>> found) {
    Set<Long> fresh = new TreeSet<>();
    for (long rowId : rowIds(found).toList()) {
      if (distances.putIfAbsent(rowId, Float.NaN) == null && exact.filter().allows(rowId)) {
        fresh.add(rowId);
      }
    }
    exact.among(
        scan.live(fresh),
        query,
        hit -> {
          distances.put(hit.rowId(), hit.value());
          nearest.add(hit);
        });
  }

  float distance(long rowId) {
    return distances.getOrDefault(rowId, Float.NaN);
  }

  boolean hasWanted() {
    return nearest.toList().size() >= wanted;
  }

  /** The distance that a row must beat to be in the result. */
  float furthestWanted() {
    return hasWanted() ? nearest.toList().get(wanted - 1).value() : Float.POSITIVE_INFINITY;
  }

  /** Whether the nearest rows so far, or others as near, are in some part of what was found. */
  boolean hasNearestIn(List<List<SearchHit>> part) {
    if (!nearest.isFull()) {
      return false;
    }
    float furthest = nearest.toList().get(checked() - 1).value();
    return rowIds(part).filter(rowId -> distance(rowId) <= furthest).count()
        >= checked() - checked() / CHECKED_PER_MISS;
  }

  List<SearchHit> nearest() {
    return nearest.toList();
  }

  private List<VectorScan.Ranking> rankings(VectorScan.Effort effort) {
    return rankings.computeIfAbsent(
        effort,
        unused -> Arrays.stream(query).map(vector -> scan.nearest(vector, effort)).toList());
  }

  private static Stream<Long> rowIds(List<List<SearchHit>> found) {
    return found.stream().flatMap(List::stream).map(SearchHit::rowId).distinct();
  }
}
