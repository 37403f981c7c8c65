package dev.sparklance.search;

import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.VectorField;
import dev.sparklance.engine.index.VectorIndexShape;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/** How an index stores vectors, and so how far its ranking of them can be trusted. */
public sealed interface Encoding extends Serializable {

  static Encoding of(IndexEntry index, VectorField field, Metric metric) {
    String type = index.definition().type();
    if (field.multi()) {
      return new Multi(type.matches(".*_(flat|sq)") ? 4 : 10);
    } else if (type.endsWith("_flat")) {
      return new Whole(metric);
    } else if (type.endsWith("_sq")) {
      return new Bytes(metric, VectorIndexShape.of(index).step(), field.dimension());
    }
    return new Coarse(metric);
  }

  /** The candidates to ask for at first, for each row that is wanted. */
  int surplus();

  /**
   * Whether no row that the index ranks after these is likely to be among the nearest.
   *
   * @param rankings for each vector of the query
   */
  boolean holdsNearest(List<List<SearchHit>> rankings, Candidates measured);

  private static float last(List<List<SearchHit>> rankings) {
    return rankings.get(0).get(rankings.get(0).size() - 1).value();
  }

  /** For cosine, codes give the squared distance between unit vectors, which is twice it. */
  private static int scale(Metric metric) {
    return metric == Metric.COSINE ? 2 : 1;
  }

  /** By how much the index overestimates the distance of each candidate. */
  private static DoubleStream errors(
      List<List<SearchHit>> rankings, Candidates measured, int scale) {
    return rankings.get(0).stream()
        .mapToDouble(hit -> hit.value() - scale * measured.distance(hit.rowId()))
        .filter(Double::isFinite);
  }

  private static boolean ranksNearestEarly(List<List<SearchHit>> rankings, Candidates measured) {
    return measured.hasNearestIn(
        rankings.stream()
            .map(ranking -> ranking.subList(0, ranking.size() / IndexProbe.WIDENING))
            .toList());
  }

  /** Its distances are true, except those of updated rows and of vectors with a NULL item. */
  record Whole(Metric metric) implements Encoding {
    private static final double FLOAT_ERROR = 1e-5;

    @Override
    public int surplus() {
      return 1;
    }

    @Override
    public boolean holdsNearest(List<List<SearchHit>> rankings, Candidates measured) {
      double furthest = measured.furthestWanted();
      double magnitude = Math.abs(furthest) + (metric == Metric.L2 ? 0 : 1);
      return last(rankings) >= furthest - FLOAT_ERROR * magnitude;
    }
  }

  /**
   * SQ, whose error is known. Numbers beyond a segment's bounds only make a row look nearer, and
   * rounding makes it look further by an amount that follows from the step.
   */
  record Bytes(Metric metric, double step, int dimension) implements Encoding {
    @Override
    public int surplus() {
      return 2;
    }

    @Override
    public boolean holdsNearest(List<List<SearchHit>> rankings, Candidates measured) {
      int scale = scale(metric);
      double furthest = Math.max(0, scale * measured.furthestWanted());
      // Rounding two numbers adds step² / 6 to their squared difference on average, and a further
      // step is two and a half standard deviations of the distance.
      double rounded = Math.pow(Math.sqrt(furthest + dimension * step * step / 6) + step, 2);
      // Some clients merge segments whose bounds differ, and then the error is larger.
      double seen = errors(rankings, measured, scale).max().orElse(0);
      return furthest == 0 || last(rankings) >= Math.max(rounded, furthest + seen);
    }
  }

  /**
   * PQ and RQ, whose error can only be observed. The true nearest must be ranked early, and one
   * whose estimate is nearly as far off as the worst must still be a candidate.
   */
  record Coarse(Metric metric) implements Encoding {
    private static final double SHARE_OF_WORST = 0.75;

    @Override
    public int surplus() {
      return 10;
    }

    @Override
    public boolean holdsNearest(List<List<SearchHit>> rankings, Candidates measured) {
      if (!ranksNearestEarly(rankings, measured)) {
        return false;
      }
      int scale = scale(metric);
      double[] errors = errors(rankings, measured, scale).sorted().toArray();
      double usual = errors.length == 0 ? 0 : errors[errors.length / 2];
      double off = Arrays.stream(errors).map(error -> Math.abs(error - usual)).max().orElse(0);
      return last(rankings) >= scale * measured.furthestWanted() + usual + SHARE_OF_WORST * off;
    }
  }

  /** A row that is best for all vectors of a query need not be the best for any one of them. */
  record Multi(int surplus) implements Encoding {
    @Override
    public boolean holdsNearest(List<List<SearchHit>> rankings, Candidates measured) {
      return ranksNearestEarly(rankings, measured);
    }
  }
}
