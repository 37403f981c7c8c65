package dev.sparklance.search;

import java.util.Locale;

/** The distances between vectors, as Lance defines them. */
public enum Metric {
  /** The square of the Euclidean distance. */
  L2,
  /** One minus the cosine of the angle. */
  COSINE,
  /** One minus the dot product. */
  DOT,
  /** The number of bits in which two vectors of bytes differ. */
  HAMMING;

  /** For cosine, {@code query} must have length 1. */
  float between(float[] query, float[] vector) {
    return between(query, 0, vector, 0, query.length);
  }

  /** The same for two vectors that start somewhere in longer arrays. */
  public float between(float[] queries, int query, float[] vectors, int vector, int length) {
    return switch (this) {
      case L2 -> squaredDistance(queries, query, vectors, vector, length);
      case COSINE ->
          1
              - dot(queries, query, vectors, vector, length)
                  / (float) Math.sqrt(dot(vectors, vector, vectors, vector, length));
      case DOT -> 1 - dot(queries, query, vectors, vector, length);
      case HAMMING -> differingBits(queries, query, vectors, vector, length);
    };
  }

  /** The lesser of two distances, unless one is NaN, which stands for none. */
  public static float nearer(float one, float other) {
    return one < other || Float.isNaN(other) ? one : other;
  }

  /** Four sums, since the JVM may not reorder one, and each addition would wait for the last. */
  public static float dot(float[] xs, int x, float[] ys, int y, int length) {
    float a = 0;
    float b = 0;
    float c = 0;
    float d = 0;
    int i = 0;
    for (; i < length - 3; i += 4) {
      a += xs[x + i] * ys[y + i];
      b += xs[x + i + 1] * ys[y + i + 1];
      c += xs[x + i + 2] * ys[y + i + 2];
      d += xs[x + i + 3] * ys[y + i + 3];
    }
    for (; i < length; i++) {
      a += xs[x + i] * ys[y + i];
    }
    return a + b + c + d;
  }

  private static float differingBits(float[] xs, int x, float[] ys, int y, int length) {
    int bits = 0;
    for (int i = 0; i < length; i++) {
      if (Float.isNaN(ys[y + i])) {
        return Float.NaN;
      }
      bits += Integer.bitCount((int) xs[x + i] ^ (int) ys[y + i]);
    }
    return bits;
  }

  private static float squaredDistance(float[] xs, int x, float[] ys, int y, int length) {
    float a = 0;
    float b = 0;
    float c = 0;
    float d = 0;
    int i = 0;
    for (; i < length - 3; i += 4) {
      a += square(xs[x + i] - ys[y + i]);
      b += square(xs[x + i + 1] - ys[y + i + 1]);
      c += square(xs[x + i + 2] - ys[y + i + 2]);
      d += square(xs[x + i + 3] - ys[y + i + 3]);
    }
    for (; i < length; i++) {
      a += square(xs[x + i] - ys[y + i]);
    }
    return a + b + c + d;
  }

  private static float square(float value) {
    return value * value;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
