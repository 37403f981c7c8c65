package dev.sparklance.engine.decode;

import java.util.Arrays;
import java.util.Objects;
import org.apache.spark.unsafe.Platform;

/**
 * Numbers that are packed into their lowest bits, in the FastLanes layout. A block of 1,024 is a
 * grid with a row for each bit of the unpacked type. Each column of it, a lane, is packed into
 * words of that type, and the lanes' words are interleaved.
 */
final class PackedNumbers implements Chunk {
  static final int BLOCK = 1024;

  /** One word of every lane. */
  private static final int STRIPE_BYTES = BLOCK / Byte.SIZE;

  /** Picking one number out of a block costs about as much as unpacking this many. */
  private static final int PICKING_COST = 6;

  /** The order of a block's groups of 16 numbers. It is its own inverse. */
  private static final int[] ORDER = {0, 4, 2, 6, 1, 5, 3, 7};

  private final byte[] array;
  private final long address;
  private final int bits;
  private final int width;
  private final int blocks;

  /** Each number has {@code bits} unpacked, and {@code width} packed. */
  PackedNumbers(Slice data, int bits, long width, int blocks) {
    this.bits = bits;
    this.width = (int) Objects.checkIndex(width, bits + 1L);
    this.blocks = blocks;
    array = data.array();
    address = data.address(blocks * width * STRIPE_BYTES);
  }

  @Override
  public void read(Selection selection, int from, int to, int first, Values out) {
    int[] rows = selection.rows();
    long[] numbers = out.numbers;
    for (int next = from, end; next < to; next = end) {
      int block = Objects.checkIndex((rows[next] - first) / BLOCK, blocks);
      int start = first + block * BLOCK;
      long at = address + (long) block * width * STRIPE_BYTES;
      end = rows[to - 1] < start + BLOCK ? to : selection.seek(next, start + BLOCK);
      if (width == 0) {
        Arrays.fill(numbers, next, end, 0);
      } else if (end - next == BLOCK) {
        unpack(at, numbers, next);
      } else if ((end - next) * PICKING_COST < BLOCK) {
        pick(at, rows, next, end, start, numbers);
      } else {
        long[] all = out.scratch();
        unpack(at, all, 0);
        for (int i = next; i < end; i++) {
          numbers[i] = all[rows[i] - start];
        }
      }
    }
  }

  private void pick(long block, int[] rows, int from, int to, int start, long[] out) {
    int lanes = BLOCK / bits;
    int log = Integer.numberOfTrailingZeros(bits);
    long mask = -1L >>> -width;
    for (int i = from; i < to; i++) {
      int index = rows[i] - start;
      int lane = index & (lanes - 1);
      int bit = (8 * ORDER[((index & 127) - lane) >> 4] + (index >> 7)) * width;
      int shift = bit & (bits - 1);
      // The 8 bytes that hold the lane's word, and where in them it is.
      long at = block + (long) (bit >> log) * STRIPE_BYTES + ((lane << log) >> 6 << 3);
      int place = (lane << log) & 63;
      long value = (Platform.getLong(array, at) >>> place & (-1L >>> -bits)) >>> shift;
      if (shift + width > bits) {
        value |= Platform.getLong(array, at + STRIPE_BYTES) >>> place << (bits - shift);
      }
      out[i] = (value & mask) << -bits >> -bits;
    }
  }

  /** Works on 8 bytes at a time, which hold several lanes of a narrow type. */
  private void unpack(long block, long[] out, int offset) {
    long everyLane = Long.divideUnsigned(-1L, -1L >>> -bits);
    int log = Integer.numberOfTrailingZeros(bits);
    for (int row = 0; row < bits; row++) {
      int shift = (row * width) & (bits - 1);
      int lowBits = Math.min(width, bits - shift);
      long low = block + (long) ((row * width) >> log) * STRIPE_BYTES;
      long high = lowBits < width ? low + STRIPE_BYTES : low;
      long lowMask = (-1L >>> -lowBits) * everyLane;
      long highMask = ((1L << (width - lowBits)) - 1) * everyLane;
      int at = offset + 16 * ORDER[row >> 3] + 128 * (row & 7);
      for (int i = 0; i < STRIPE_BYTES; i += Long.BYTES) {
        long lanes =
            (Platform.getLong(array, low + i) >>> shift & lowMask)
                | (Platform.getLong(array, high + i) & highMask) << lowBits;
        at = spread(lanes, out, at);
      }
    }
  }

  private int spread(long lanes, long[] out, int at) {
    if (bits == Integer.SIZE) {
      out[at] = (int) lanes;
      out[at + 1] = lanes >> 32;
      return at + 2;
    } else if (bits == Long.SIZE) {
      out[at] = lanes;
      return at + 1;
    }
    int next = at;
    for (int end = bits; end <= Long.SIZE; end += bits) {
      out[next++] = lanes << -end >> -bits;
    }
    return next;
  }
}
