package dev.sparklance.engine.workaround.page;

/** The most events within any 4,096 consecutive positions. It may count a few too many. */
final class Burst {
  static final int SPAN = 4096;

  private static final int BLOCK_BITS = 8;
  private static final int BLOCKS = (SPAN >> BLOCK_BITS) + 1;

  private final int[] recent;
  private long block;
  private int index;
  private long sum;
  private long most;

  Burst() {
    recent = new int[BLOCKS];
  }

  Burst(Burst other) {
    recent = other.recent.clone();
    block = other.block;
    index = other.index;
    sum = other.sum;
    most = other.most;
  }

  /** Positions must not decrease. */
  void add(long position, int events) {
    for (long steps = Math.min(BLOCKS, (position >> BLOCK_BITS) - block); steps > 0; steps--) {
      index = (index + 1) % BLOCKS;
      sum -= recent[index];
      recent[index] = 0;
    }
    block = position >> BLOCK_BITS;
    recent[index] += events;
    sum += events;
    most = Math.max(most, sum);
  }

  long most() {
    return most;
  }
}
