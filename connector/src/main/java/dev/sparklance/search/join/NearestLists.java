package dev.sparklance.search.join;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.search.Wanted;
import java.io.Serializable;
import java.util.Arrays;

/** The nearest rows so far of each of many queries. A tie goes to the lower row. */
final class NearestLists implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int FIRST_CAPACITY = 10;
  private static final long[] NO_ROWS = {};
  private static final float[] NO_DISTANCES = {};

  /** The memory of one found row. */
  static final int HIT_BYTES = Long.BYTES + Float.BYTES;

  private final Wanted wanted;

  /** Each query's rows are a heap with the furthest first. */
  private final long[][] rows;

  private final float[][] distances;
  private final int[] sizes;
  private long held;

  NearestLists(int queries, Wanted wanted) {
    this.wanted = wanted;
    rows = new long[queries][];
    distances = new float[queries][];
    sizes = new int[queries];
    Arrays.fill(rows, NO_ROWS);
    Arrays.fill(distances, NO_DISTANCES);
  }

  int queries() {
    return sizes.length;
  }

  /** The rows in all lists. */
  long held() {
    return held;
  }

  /** The distance beyond which a row is of no use to a query. */
  float bound(int query) {
    return sizes[query] < wanted.k() ? wanted.maxDistance() : distances[query][0];
  }

  void offer(int query, long row, float distance) {
    int size = sizes[query];
    if (size == wanted.k()) {
      if (isNearer(row, distance, query, 0)) {
        replaceFurthest(query, size, row, distance);
      }
    } else if (distance <= wanted.maxDistance()) {
      append(query, row, distance);
    }
  }

  /** Offers what another search has found for the same queries. */
  void offerAll(NearestLists other) {
    for (int query = 0; query < sizes.length; query++) {
      for (int i = 0; i < other.sizes[query]; i++) {
        offer(query, other.rows[query][i], other.distances[query][i]);
      }
    }
  }

  /** Moves the lists of some queries out, and leaves them empty here. */
  NearestLists take(int from, int count) {
    NearestLists taken = new NearestLists(count, wanted);
    System.arraycopy(rows, from, taken.rows, 0, count);
    System.arraycopy(distances, from, taken.distances, 0, count);
    System.arraycopy(sizes, from, taken.sizes, 0, count);
    Arrays.fill(rows, from, from + count, NO_ROWS);
    Arrays.fill(distances, from, from + count, NO_DISTANCES);
    Arrays.fill(sizes, from, from + count, 0);
    taken.held = Arrays.stream(taken.sizes).asLongStream().sum();
    held -= taken.held;
    return taken;
  }

  /** Empties a query's list, and returns its rows with the nearest first. */
  SearchHit[] drain(int query) {
    SearchHit[] hits = new SearchHit[sizes[query]];
    for (int last = hits.length - 1; last >= 0; last--) {
      hits[last] = new SearchHit(rows[query][0], distances[query][0]);
      replaceFurthest(query, last, rows[query][last], distances[query][last]);
    }
    held -= hits.length;
    sizes[query] = 0;
    return hits;
  }

  private void append(int query, long row, float distance) {
    int at = sizes[query]++;
    held++;
    if (at == rows[query].length) {
      int capacity = (int) Math.min(wanted.k(), Math.max(FIRST_CAPACITY, 2L * at));
      rows[query] = Arrays.copyOf(rows[query], capacity);
      distances[query] = Arrays.copyOf(distances[query], capacity);
    }
    for (; at > 0 && !isNearer(row, distance, query, (at - 1) / 2); at = (at - 1) / 2) {
      move(query, (at - 1) / 2, at);
    }
    rows[query][at] = row;
    distances[query][at] = distance;
  }

  private void replaceFurthest(int query, int size, long row, float distance) {
    int at = 0;
    for (int child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size
          && isNearer(rows[query][child], distances[query][child], query, child + 1)) {
        child++;
      }
      if (!isNearer(row, distance, query, child)) {
        break;
      }
      move(query, child, at);
      at = child;
    }
    rows[query][at] = row;
    distances[query][at] = distance;
  }

  private void move(int query, int from, int to) {
    rows[query][to] = rows[query][from];
    distances[query][to] = distances[query][from];
  }

  private boolean isNearer(long row, float distance, int query, int than) {
    float other = distances[query][than];
    return distance < other || (distance == other && row < rows[query][than]);
  }
}
