package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;

/** Draws vectors from all over a table, to train an index on. */
record VectorSample(Snapshot snapshot, VectorField field, String metric) {
  private static final int ROWS_PER_TAKE = 2048;

  /** A prime, so that stepping by it reaches each row of any smaller table once. */
  private static final BigInteger STEP = BigInteger.valueOf(1_000_000_000_039L);

  /**
   * Vectors from a range of rows, of length 1 if the metric is cosine. Fewer than {@code wanted}
   * only if the range has no more that are finite.
   */
  List<float[]> draw(int wanted, long start, long end) {
    long rows = end - start;
    boolean unitLength = metric.equals("cosine");
    List<float[]> sample = new ArrayList<>();
    int rowsPerTake = Math.min(ROWS_PER_TAKE, wanted);
    for (long from = 0; from < rows && sample.size() < wanted; from += rowsPerTake) {
      List<Long> positions =
          LongStream.range(from, Math.min(rows, from + rowsPerTake))
              .mapToObj(
                  i ->
                      start
                          + STEP.multiply(BigInteger.valueOf(i))
                              .mod(BigInteger.valueOf(rows))
                              .longValue())
              .sorted()
              .toList();
      try (Batches batches = Batches.takeAt(snapshot, positions, List.of(List.of(field.name())))) {
        while (batches.next()) {
          FieldVector column = batches.vector(List.of(field.name()));
          FixedSizeListVector vectors =
              (FixedSizeListVector)
                  (column instanceof ListVector lists ? lists.getDataVector() : column);
          IntStream.range(0, vectors.getValueCount())
              .filter(row -> !vectors.isNull(row))
              .forEach(row -> read(vectors, row, unitLength).ifPresent(sample::add));
        }
      }
    }
    return sample;
  }

  private static Optional<float[]> read(FixedSizeListVector vectors, int row, boolean unitLength) {
    FieldVector numbers = vectors.getDataVector();

    float[] vector = new float[vectors.getListSize()];
    double squares = 0;
    for (int i = 0; i < vector.length; i++) {
      int at = row * vector.length + i;
      vector[i] =
          numbers.isNull(at)
              ? Float.NaN
              : numbers instanceof FloatingPointVector floats
                  ? (float) floats.getValueAsDouble(at)
                  : (float) ((BaseIntVector) numbers).getValueAsLong(at);
      squares += vector[i] * vector[i];
    }
    if (!Double.isFinite(squares) || (unitLength && squares == 0)) {
      return Optional.empty();
    }
    for (int i = 0; unitLength && i < vector.length; i++) {
      vector[i] = (float) (vector[i] / Math.sqrt(squares));
    }
    return Optional.of(vector);
  }
}
