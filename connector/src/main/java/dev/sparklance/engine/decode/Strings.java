package dev.sparklance.engine.decode;

import org.jspecify.annotations.Nullable;

/**
 * Runs of bytes, with the offset of each and of the last one's end.
 *
 * @param symbols what their bytes stand for, if they are compressed
 */
record Strings(Slice data, FlatNumbers offsets, @Nullable SymbolTable symbols) implements Chunk {
  /** A dictionary's, which start with the width of the offsets and the place of the data. */
  static Strings ofBlock(Slice block, int bits, int count) {
    int bytes = bits / Byte.SIZE;
    // Early writers put the width in one byte, and the count after it.
    int header = 2 * bytes + (block.unsigned(0, Integer.BYTES) == bits ? 0 : 1);
    return new Strings(
        block.from(block.unsigned(header - bytes, bytes)),
        new FlatNumbers(block.from(header), bits, count + 1),
        null);
  }

  @Override
  public void read(Selection selection, int from, int to, int first, Values out) {
    int[] rows = selection.rows();
    if (symbols != null) {
      for (int i = from; i < to; i++) {
        long start = offsets.get(rows[i] - first);
        symbols.expand(data.part(start, offsets.get(rows[i] - first + 1) - start), out, i);
      }
      return;
    }
    // One copy of a short stretch costs less than one for each value.
    long begin = offsets.get(rows[from] - first);
    long moved =
        out.append(data.part(begin, offsets.get(rows[to - 1] - first + 1) - begin)) - begin;
    for (int i = from; i < to; i++) {
      long start = offsets.get(rows[i] - first);
      out.setSpan(i, (int) (start + moved), (int) (offsets.get(rows[i] - first + 1) - start));
    }
  }
}
