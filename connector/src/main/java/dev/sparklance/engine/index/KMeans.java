package dev.sparklance.engine.index;

import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.ListUtils;

/**
 * Lloyd's algorithm, by matrix products. For many partitions lance-core 7 splits clusters again and
 * again instead, which parts more neighbours, so that a search must look in more of them.
 */
final class KMeans {
  /** With more samples or rounds than these, searches gain next to nothing. */
  static final int SAMPLES_PER_CENTROID = 64;

  private static final int ROUNDS = 8;
  private static final int VECTORS_PER_PRODUCT = 256;

  private KMeans() {}

  /** The centroids by L2, end to end. The sample has at least {@code count} vectors. */
  static float[] train(List<float[]> sample, int count) {
    int dimension = sample.get(0).length;
    List<float[]> shuffled = new ArrayList<>(sample);
    Collections.shuffle(shuffled, new Random(count));
    float[] centroids = endToEnd(shuffled.subList(0, count));
    Iterator<float[]> spare = IteratorUtils.loopingIterator(shuffled);
    for (int round = 0; round < ROUNDS; round++) {
      int[] nearest = nearest(sample, centroids);
      double[] sums = new double[centroids.length];
      int[] sizes = new int[count];
      for (int row = 0; row < nearest.length; row++) {
        float[] vector = sample.get(row);
        sizes[nearest[row]]++;
        for (int i = 0; i < dimension; i++) {
          sums[nearest[row] * dimension + i] += vector[i];
        }
      }
      for (int centroid = 0; centroid < count; centroid++) {
        for (int i = centroid * dimension; i < (centroid + 1) * dimension; i++) {
          centroids[i] = (float) (sums[i] / sizes[centroid]);
        }
        if (sizes[centroid] == 0) {
          System.arraycopy(spare.next(), 0, centroids, centroid * dimension, dimension);
        }
      }
    }
    return centroids;
  }

  /** The number of each vector's nearest centroid. */
  private static int[] nearest(List<float[]> vectors, float[] centroids) {
    int dimension = vectors.get(0).length;
    float[] halfSquares = new float[centroids.length / dimension];
    for (int i = 0; i < centroids.length; i++) {
      halfSquares[i / dimension] += centroids[i] * centroids[i] / 2;
    }
    return ListUtils.partition(vectors, VECTORS_PER_PRODUCT).parallelStream()
        .flatMapToInt(
            some -> {
              float[] products = new float[some.size() * halfSquares.length];
              Blas.multiply(
                  centroids, halfSquares.length, endToEnd(some), some.size(), dimension, products);
              return IntStream.range(0, some.size())
                  .map(row -> best(products, row * halfSquares.length, halfSquares));
            })
        .toArray();
  }

  private static int best(float[] products, int from, float[] halfSquares) {
    int best = 0;
    float most = Float.NEGATIVE_INFINITY;
    for (int i = 0; i < halfSquares.length; i++) {
      if (products[from + i] - halfSquares[i] > most) {
        most = products[from + i] - halfSquares[i];
        best = i;
      }
    }
    return best;
  }

  private static float[] endToEnd(List<float[]> vectors) {
    FloatBuffer numbers = FloatBuffer.allocate(vectors.size() * vectors.get(0).length);
    vectors.forEach(numbers::put);
    return numbers.array();
  }
}
