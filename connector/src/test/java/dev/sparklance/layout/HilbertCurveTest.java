package dev.sparklance.layout;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HilbertCurveTest {

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5})
  void itStepsFromEachCellOfACornerToANeighbour(int dimensions) {
    HilbertCurve curve = new HilbertCurve(dimensions);
    Map<Long, int[]> path = new TreeMap<>();
    for (int number = 0; number < 1 << (3 * dimensions); number++) {
      int digits = number;
      int[] cell = IntStream.range(0, dimensions).map(axis -> digits >> (3 * axis) & 7).toArray();
      path.put(curve.position(cell.clone()), cell);
    }
    assertThat(path).hasSize(1 << (3 * dimensions));
    for (long position = 1; position < path.size(); position++) {
      int[] from = path.get(position - 1);
      int[] to = path.get(position);
      assertThat(IntStream.range(0, dimensions).map(axis -> Math.abs(from[axis] - to[axis])).sum())
          .isEqualTo(1);
    }
  }
}
