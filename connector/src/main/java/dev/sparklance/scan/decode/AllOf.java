package dev.sparklance.scan.decode;

import dev.sparklance.engine.decode.Selection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Tests that a row must all pass. Those that have dropped the most rows for their cost go first.
 */
final class AllOf implements RowTest {
  /** One of the tests, with what it costs for a row. */
  static final class Part {
    private final RowTest test;
    private final int cost;
    private double seen = 2;
    private double dropped = 1;

    Part(RowTest test, int cost) {
      this.test = test;
      this.cost = cost;
    }

    private double costOfDrop() {
      return cost * seen / dropped;
    }
  }

  private final List<Part> parts;

  AllOf(List<Part> parts) {
    this.parts = new ArrayList<>(parts);
    order();
  }

  @Override
  public Selection keep(Selection rows) throws IOException {
    Selection left = rows;
    for (int i = 0; i < parts.size() && !left.isEmpty(); i++) {
      Part part = parts.get(i);
      int before = left.count();
      left = part.test.keep(left);
      part.seen += before;
      part.dropped += before - left.count();
    }
    order();
    return left;
  }

  private void order() {
    parts.sort(Comparator.comparingDouble(Part::costOfDrop));
  }
}
