package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Tries on a sample whether an SQ index could tell a column's neighbours apart. It cuts the range
 * of all numbers in a segment into 255 steps, so one outlier blurs every other vector, and a query
 * is cut off at the range of a segment whose numbers are small.
 */
final class ByteCodes {
  static final int STEPS = 255;

  private static final int MAX_STRETCHES = 8;
  private static final int COMPARED_PER_STRETCH = 256;
  private static final int QUERIES = 64;
  private static final int NEIGHBOURS = 10;
  private static final double LEAST_RECALL = 0.9;

  /** The range of the numbers in a stretch of rows, which stands for a segment. */
  private record Bounds(float least, float most) {
    float[] round(float[] vector) {
      double step = ((double) most - least) / STEPS;
      float[] rounded = new float[vector.length];
      for (int i = 0; i < vector.length && step > 0; i++) {
        rounded[i] =
            (float) (step * Math.max(0, Math.min(STEPS, (int) ((vector[i] - least) / step))));
      }
      return rounded;
    }
  }

  private record Stretch(Bounds bounds, List<float[]> vectors, List<float[]> rounded) {
    static Stretch of(List<float[]> sample) {
      float least = Float.POSITIVE_INFINITY;
      float most = Float.NEGATIVE_INFINITY;
      for (float[] vector : sample) {
        for (float number : vector) {
          least = Math.min(least, number);
          most = Math.max(most, number);
        }
      }
      Bounds bounds = new Bounds(least, most);
      List<float[]> compared = spaced(sample, COMPARED_PER_STRETCH);
      return new Stretch(bounds, compared, compared.stream().map(bounds::round).toList());
    }
  }

  private record Distance(double estimated, double real) {}

  private ByteCodes() {}

  /** {@code sampled} is the number of rows to look for outliers in. */
  static boolean suit(Snapshot snapshot, VectorField field, String metric, int sampled) {

    long rows = snapshot.countRows();
    int count = (int) Math.max(1, Math.min(MAX_STRETCHES, rows / COMPARED_PER_STRETCH));
    List<Stretch> stretches =
        IntStream.range(0, count)
            .parallel()
            .mapToObj(
                i ->
                    new VectorSample(snapshot, field, metric)
                        .draw(sampled / count, rows * i / count, rows * (i + 1) / count))
            .map(Stretch::of)
            .toList();
    List<float[]> all = stretches.stream().flatMap(each -> each.vectors().stream()).toList();
    return spaced(all, QUERIES).stream()
            .mapToDouble(query -> recall(query, stretches))
            .average()
            .orElse(1)
        >= LEAST_RECALL;
  }

  private static double recall(float[] query, List<Stretch> stretches) {
    List<Distance> distances = new ArrayList<>();
    for (Stretch stretch : stretches) {
      float[] rounded = stretch.bounds().round(query);
      for (int i = 0; i < stretch.vectors().size(); i++) {
        distances.add(
            new Distance(
                between(rounded, stretch.rounded().get(i)),
                between(query, stretch.vectors().get(i))));
      }
    }
    int k = Math.min(NEIGHBOURS, distances.size());
    double[] real = distances.stream().mapToDouble(Distance::real).toArray();
    Arrays.sort(real);
    distances.sort(Comparator.comparingDouble(Distance::estimated));
    return distances.stream().limit(k).filter(each -> each.real() <= real[k - 1]).count()
        / (double) k;
  }

  private static double between(float[] x, float[] y) {
    double sum = 0;
    for (int i = 0; i < x.length; i++) {
      double difference = x[i] - y[i];
      sum += difference * difference;
    }
    return sum;
  }

  private static List<float[]> spaced(List<float[]> vectors, int most) {
    int count = Math.min(most, vectors.size());
    return IntStream.range(0, count)
        .mapToObj(i -> vectors.get((int) ((long) i * vectors.size() / count)))
        .toList();
  }
}
