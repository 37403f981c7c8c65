package dev.sparklance.layout;

import java.io.Serializable;

/**
 * A path through a grid that visits each cell once, and only ever steps to a neighbour. So a
 * stretch of it is a compact box, with narrow bounds in every dimension.
 */
public record HilbertCurve(int dimensions) implements Serializable {

  private static final int MOST_BITS = 12;

  /** The number of cells along each side. */
  public int side() {
    return 1 << bits();
  }

  /** How far along the path a cell lies, by Skilling's method. It overwrites {@code cell}. */
  public long position(int[] cell) {
    // From the largest sub-cube down, turn and mirror it so that the path enters it at its origin.
    for (int level = bits() - 1; level > 0; level--) {
      int lower = (1 << level) - 1;
      for (int axis = 0; axis < dimensions; axis++) {
        boolean mirrored = (cell[axis] >> level & 1) == 1;
        int swapped = mirrored ? 0 : (cell[0] ^ cell[axis]) & lower;
        cell[0] ^= mirrored ? lower : swapped;
        cell[axis] ^= swapped;
      }
    }
    // The interleaved bits are then the Gray code of the position.
    long position = 0;
    for (int level = bits() - 1; level >= 0; level--) {
      for (int coordinate : cell) {
        position = position << 1 | ((position ^ (coordinate >> level)) & 1);
      }
    }
    return position;
  }

  private int bits() {
    return Math.min(MOST_BITS, (Long.SIZE - 1) / dimensions);
  }
}
