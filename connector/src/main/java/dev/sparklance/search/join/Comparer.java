package dev.sparklance.search.join;

import dev.sparklance.engine.index.Blas;
import dev.sparklance.search.Metric;

/**
 * Compares some queries with some rows, all with all. A matrix product rules out nearly every pair.
 * It rounds too coarsely to rank near vectors, so the few pairs that are left get their distance
 * one by one.
 */
final class Comparer {
  /** The products of this many rows and queries stay in a core's cache. */
  static final int MOST_ROWS = 512;

  private static final int QUERIES_PER_PRODUCT = 256;
  private static final int ROWS_PER_CHECK = 64;

  /** Below this, copying the rows into a matrix costs more than the product saves. */
  private static final int FEW_QUERIES = 2;

  private final Metric metric;
  private final boolean multiplies;
  private final int dimension;

  /** A vector's numbers or bits, and one more number that adds its length to each product. */
  private final int width;

  /** The most that rounding moves a product, as a share of the two squared lengths. */
  private final float error;

  private final VectorList queries;
  private final float[] querySquares;
  private final NearestLists nearest;
  private float[] rowMatrix = {};
  private float[] queryMatrix = {};
  private float[] products = {};

  Comparer(Metric metric, boolean multi, VectorList queries, NearestLists nearest) {
    this.metric = metric;
    this.queries = queries;
    this.nearest = nearest;
    multiplies = !multi && Blas.isAvailable();
    dimension = queries.dimension();
    width = 1 + dimension * (metric == Metric.HAMMING ? Byte.SIZE : 1);
    error = 2 * (width + 1) * Math.ulp(1f);
    querySquares = new float[multiplies ? queries.size() : 0];
    float[] one = new float[width];
    for (int query = 0; query < querySquares.length; query++) {
      querySquares[query] = copy(queries, query, one, 0);
    }
  }

  /**
   * Offers each row to each query, under the name that {@code names} has for it.
   *
   * @param someRows at most {@link #MOST_ROWS}
   */
  void compare(int[] someQueries, VectorList rows, int[] someRows, long[] names) {
    if (!multiplies || someQueries.length <= FEW_QUERIES) {
      for (int query : someQueries) {
        for (int row : someRows) {
          nearest.offer(query, names[row], rows.distance(metric, queries, query, row));
        }
      }
      return;
    }
    fillRowMatrix(rows, someRows);
    for (int from = 0; from < someQueries.length; from += QUERIES_PER_PRODUCT) {
      int count = Math.min(QUERIES_PER_PRODUCT, someQueries.length - from);
      fillQueryMatrix(someQueries, from, count);
      products = withRoom(products, count * someRows.length);
      Blas.multiply(rowMatrix, someRows.length, queryMatrix, count, width, products);
      for (int i = 0; i < count; i++) {
        offerLikely(someQueries[from + i], i * someRows.length, rows, someRows, names);
      }
    }
  }

  /** The tests are so written that a NaN, from a product that overflowed, rules nothing out. */
  private void offerLikely(
      int query, int firstProduct, VectorList rows, int[] someRows, long[] names) {
    float least = leastProduct(query);
    for (int from = 0; from < someRows.length; from += ROWS_PER_CHECK) {
      int to = Math.min(someRows.length, from + ROWS_PER_CHECK);
      if (greatest(products, firstProduct + from, firstProduct + to) < least) {
        continue;
      }
      for (int i = from; i < to; i++) {
        if (!(products[firstProduct + i] < least)) {
          nearest.offer(
              query, names[someRows[i]], rows.distance(metric, queries, query, someRows[i]));
          least = leastProduct(query);
        }
      }
    }
  }

  /** The JVM turns this loop into vector instructions. */
  private static float greatest(float[] values, int from, int to) {
    float most = Float.NEGATIVE_INFINITY;
    for (int i = from; i < to; i++) {
      most = Math.max(most, values[i]);
    }
    return most;
  }

  /** The product that a row must reach to be within a query's bound. */
  private float leastProduct(int query) {
    float squares = querySquares[query];
    float bound = nearest.bound(query);
    return isEuclidean()
        ? ((1 - error) * squares - bound) / 2
        : 1 - bound - error * (1 + squares / 2);
  }

  private void fillRowMatrix(VectorList rows, int[] someRows) {
    rowMatrix = withRoom(rowMatrix, someRows.length * width);
    for (int i = 0, at = 0; i < someRows.length; i++, at += width) {
      float squares = copy(rows, someRows[i], rowMatrix, at);
      if (metric == Metric.COSINE) {
        float scale = (float) (1 / Math.sqrt(squares));
        for (int j = at; j < at + dimension; j++) {
          rowMatrix[j] *= scale;
        }
        squares *= scale * scale;
      }
      rowMatrix[at + width - 1] =
          Float.isFinite(squares) ? (error - (isEuclidean() ? 1 : 0)) * squares / 2 : Float.NaN;
    }
  }

  private void fillQueryMatrix(int[] someQueries, int from, int count) {
    queryMatrix = withRoom(queryMatrix, count * width);
    for (int i = 0; i < count; i++) {
      int query = someQueries[from + i];
      spread(queries, query, queryMatrix, i * width);
      queryMatrix[(i + 1) * width - 1] = Float.isFinite(querySquares[query]) ? 1 : Float.NaN;
    }
  }

  /** Returns the squared length of what it copied. */
  private float copy(VectorList from, int row, float[] matrix, int at) {
    spread(from, row, matrix, at);
    return Metric.dot(matrix, at, matrix, at, width - 1);
  }

  private void spread(VectorList from, int row, float[] matrix, int at) {
    if (metric != Metric.HAMMING) {
      System.arraycopy(from.numbers(), from.start(row), matrix, at, dimension);
      return;
    }
    for (int bit = 0; bit < width - 1; bit++) {
      matrix[at + bit] =
          ((int) from.numbers()[from.start(row) + bit / Byte.SIZE] >> (bit % Byte.SIZE)) & 1;
    }
  }

  /** The bits in which two vectors differ are their squared distance as zeros and ones. */
  private boolean isEuclidean() {
    return metric == Metric.L2 || metric == Metric.HAMMING;
  }

  private static float[] withRoom(float[] buffer, int length) {
    return buffer.length < length ? new float[length] : buffer;
  }
}
