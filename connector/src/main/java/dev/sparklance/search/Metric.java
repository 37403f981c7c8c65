package dev.sparklance.search;

import java.util.Locale;

/** The distances between vectors, as Lance defines them. */
enum Metric {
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
    return switch (this) {
      case L2 -> squaredDistance(query, vector);
      case COSINE -> 1 - dot(query, vector) / (float) Math.sqrt(dot(vector, vector));
      case DOT -> 1 - dot(query, vector);
      case HAMMING -> differingBits(query, vector);
    };
  }

  private static float differingBits(float[] x, float[] y) {
    int bits = 0;
    for (int i = 0; i < x.length; i++) {
      if (Float.isNaN(y[i])) {
        return Float.NaN;
      }
      bits += Integer.bitCount((int) x[i] ^ (int) y[i]);
    }
    return bits;
  }

  /** Four sums, since the JVM may not reorder one, and each addition would wait for the last. */
  private static float dot(float[] x, float[] y) {
    float a = 0;
    float b = 0;
    float c = 0;
    float d = 0;
    int i = 0;
    for (; i < x.length - 3; i += 4) {
      a += x[i] * y[i];
      b += x[i + 1] * y[i + 1];
      c += x[i + 2] * y[i + 2];
      d += x[i + 3] * y[i + 3];
    }
    for (; i < x.length; i++) {
      a += x[i] * y[i];
    }
    return a + b + c + d;
  }

  private static float squaredDistance(float[] x, float[] y) {
    float a = 0;
    float b = 0;
    float c = 0;
    float d = 0;
    int i = 0;
    for (; i < x.length - 3; i += 4) {
      a += square(x[i] - y[i]);
      b += square(x[i + 1] - y[i + 1]);
      c += square(x[i + 2] - y[i + 2]);
      d += square(x[i + 3] - y[i + 3]);
    }
    for (; i < x.length; i++) {
      a += square(x[i] - y[i]);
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
