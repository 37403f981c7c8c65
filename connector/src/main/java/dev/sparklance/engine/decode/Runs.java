package dev.sparklance.engine.decode;

/** Numbers that are stored once for each run, with the run's length in a byte. */
record Runs(Slice values, Slice lengths, int bits) implements Chunk {
  /** From one buffer, which starts with the size of the values. */
  static Runs ofBlock(Slice block, int bits) {
    long size = block.unsigned(0, Long.BYTES);
    return new Runs(block.part(Long.BYTES, size), block.from(Long.BYTES + size), bits);
  }

  @Override
  public void read(Selection selection, int from, int to, int first, Values out) {
    FlatNumbers numbers = new FlatNumbers(values, bits, lengths.length());
    int[] rows = selection.rows();
    long[] decoded = out.numbers;
    for (int run = 0, end = first, i = from; i < to; run++) {
      long value = numbers.get(run);
      end += Byte.toUnsignedInt(lengths.array()[lengths.start() + run]);
      for (; i < to && rows[i] < end; i++) {
        decoded[i] = value;
      }
    }
  }
}
