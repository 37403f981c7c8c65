package dev.sparklance.search;

import java.util.SplittableRandom;

/** Shapes of vector data. The same id always gives the same point. */
enum Points {
  /** Like embeddings: of length 1, around many centres. */
  UNIT,
  /** No structure, so the nearest points lie in any partition. */
  NOISE,
  /** A few tight clusters, far apart. */
  CLUSTERS,
  /** One point in 1,000 is a hundred times larger. */
  OUTLIERS,
  /** The later half of the rows is a hundred times larger. */
  SCALES,
  /** Far from the origin, and one number varies much more than the others. */
  SKEWED;

  float[] at(long id, int rows, int dimension) {
    SplittableRandom own = new SplittableRandom(id * 7919 + 1).split();
    SplittableRandom centre = new SplittableRandom(own.nextInt(this == CLUSTERS ? 20 : 200));
    double scale =
        (this == OUTLIERS && id % 1000 == 7) || (this == SCALES && id % rows >= rows / 2) ? 100 : 1;
    float[] point = new float[dimension];
    double squares = 0;
    for (int i = 0; i < dimension; i++) {
      double number =
          switch (this) {
            case UNIT -> centre.nextGaussian() + 0.6 * own.nextGaussian();
            case CLUSTERS -> centre.nextGaussian() + 0.05 * own.nextGaussian();
            case SKEWED -> 50 + own.nextGaussian() * (i == 0 ? 100 : 1);
            case NOISE, OUTLIERS, SCALES -> scale * own.nextGaussian();
          };
      point[i] = (float) number;
      squares += number * number;
    }
    for (int i = 0; this == UNIT && i < dimension; i++) {
      point[i] = (float) (point[i] / Math.sqrt(squares));
    }
    return point;
  }
}
