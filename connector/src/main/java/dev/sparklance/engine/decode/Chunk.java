package dev.sparklance.engine.decode;

/** Values that were encoded together, and can be read in any order. */
@FunctionalInterface
interface Chunk {
  /**
   * Decodes the entries of a selection from one up to another, each into the same place of {@code
   * out}.
   *
   * @param first the row of this chunk's first value
   */
  void read(Selection selection, int from, int to, int first, Values out);

  /** All of its values. */
  default Values readAll(int count) {
    Values all = new Values(count);
    if (count > 0) {
      read(Selection.range(0, count), 0, count, 0, all);
    }
    return all;
  }
}
