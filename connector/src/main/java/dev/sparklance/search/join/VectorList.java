package dev.sparklance.search.join;

import dev.sparklance.search.Metric;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Rows' vectors, end to end in one array. A row has one, or any number in a multivector column. */
final class VectorList implements Serializable {
  private static final long serialVersionUID = 1;

  private final int dimension;
  private float[] numbers = {};

  /** Where each row's numbers start, and where the last row's end. */
  private int[] starts = {0};

  private int size;

  VectorList(int dimension) {
    this.dimension = dimension;
  }

  /** One row for each vector in an array. */
  static VectorList of(float[] numbers, int dimension) {
    VectorList list = new VectorList(dimension);
    list.numbers = numbers;
    list.size = numbers.length / dimension;
    list.starts = IntStream.rangeClosed(0, list.size).map(row -> row * dimension).toArray();
    return list;
  }

  int dimension() {
    return dimension;
  }

  int size() {
    return size;
  }

  long bytes() {
    return (long) Float.BYTES * starts[size];
  }

  float[] numbers() {
    return numbers;
  }

  int start(int row) {
    return starts[row];
  }

  /** A NULL vector among a row's has no numbers. */
  void add(float[][] vectors) {
    int end = starts[size];
    for (float[] vector : vectors) {
      reserve(end + vector.length);
      System.arraycopy(vector, 0, numbers, end, vector.length);
      end += vector.length;
    }
    if (size + 1 == starts.length) {
      starts = Arrays.copyOf(starts, 2 * starts.length);
    }
    starts[++size] = end;
  }

  float[][] get(int row) {
    return IntStream.iterate(starts[row], at -> at < starts[row + 1], at -> at + dimension)
        .mapToObj(at -> Arrays.copyOfRange(numbers, at, at + dimension))
        .toArray(float[][]::new);
  }

  /** Makes room for this many numbers in all. */
  void reserve(int length) {
    if (length > numbers.length) {
      numbers = Arrays.copyOf(numbers, Math.max(length, numbers.length + numbers.length / 2));
    }
  }

  /** Frees the room that is not used. */
  void trim() {
    numbers = Arrays.copyOf(numbers, starts[size]);
  }

  void clear() {
    size = 0;
  }

  /** The sum, over a query's vectors, of the distance to the nearest vector of a row of ours. */
  float distance(Metric metric, VectorList queries, int query, int row) {
    float sum = 0;
    for (int from = queries.starts[query]; from < queries.starts[query + 1]; from += dimension) {
      float least = Float.NaN;
      for (int at = starts[row]; at < starts[row + 1]; at += dimension) {
        least = Metric.nearer(metric.between(queries.numbers, from, numbers, at, dimension), least);
      }
      sum += least;
    }
    return sum;
  }
}
