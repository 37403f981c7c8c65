package dev.sparklance.engine.index;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * The texts that hold one word, and how often each does, packed as in a full-text index.
 *
 * @param size the number of texts
 */
public record Postings(byte[][] blocks, int size, Packing packing) implements Serializable {
  /** How the full blocks hold their numbers, and then a last, short one. */
  public enum Packing {
    BITS_THEN_INTS,
    BITS_THEN_VARINTS,
    INTS
  }

  /** What a cursor gives after the last text. */
  public static final int END = Integer.MAX_VALUE;

  static final int BLOCK_SIZE = 128;

  /** A full block deals its numbers in turn to this many streams of bits. */
  private static final int LANES = 4;

  /** The texts that hold any of some words, and how often each holds them all together. */
  static Postings union(List<Postings> words) {
    if (words.size() == 1) {
      return words.get(0);
    }
    PriorityQueue<Cursor> cursors = new PriorityQueue<>(Comparator.comparingInt(Cursor::text));
    words.forEach(word -> cursors.add(word.cursor()));
    List<byte[]> blocks = new ArrayList<>();
    int[] texts = new int[BLOCK_SIZE];
    int[] counts = new int[BLOCK_SIZE];
    int size = 0;
    while (!cursors.isEmpty()) {
      int slot = size++ % BLOCK_SIZE;
      texts[slot] = cursors.element().text();
      counts[slot] = 0;
      while (!cursors.isEmpty() && cursors.element().text() == texts[slot]) {
        Cursor at = cursors.remove();
        counts[slot] += at.count();
        at.next();
        if (at.text() != END) {
          cursors.add(at);
        }
      }
      if (slot + 1 == BLOCK_SIZE || cursors.isEmpty()) {
        ByteBuffer block =
            ByteBuffer.allocate(Float.BYTES + 2 * (slot + 1) * Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        block.putFloat(0).asIntBuffer().put(texts, 0, slot + 1).put(counts, 0, slot + 1);
        blocks.add(block.array());
      }
    }
    return new Postings(blocks.toArray(byte[][]::new), size, Packing.INTS);
  }

  public Cursor cursor() {
    return new Cursor(this);
  }

  /** Goes through the texts in the order of their numbers, and starts on the first. */
  public static final class Cursor {
    private final Postings postings;
    private final int[] texts = new int[BLOCK_SIZE];
    private final int[] counts = new int[BLOCK_SIZE];
    private int position = -1;

    private Cursor(Postings postings) {
      this.postings = postings;
      next();
    }

    public int text() {
      return position < postings.size() ? texts[position % BLOCK_SIZE] : END;
    }

    public int count() {
      return counts[position % BLOCK_SIZE];
    }

    public void next() {
      if (++position % BLOCK_SIZE == 0 && position < postings.size()) {
        readBlock();
      }
    }

    private void readBlock() {
      ByteBuffer block =
          ByteBuffer.wrap(postings.blocks()[position / BLOCK_SIZE]).order(ByteOrder.LITTLE_ENDIAN);
      // A block starts with its highest score, which holds only for its own part's word counts.
      block.position(Float.BYTES);
      int size = Math.min(BLOCK_SIZE, postings.size() - position);
      if (size == BLOCK_SIZE && postings.packing() != Packing.INTS) {
        int first = block.getInt();
        unpack(block, texts);
        unpack(block, counts);
        addUpGaps(first, size);
      } else if (postings.packing() == Packing.BITS_THEN_VARINTS) {
        readVarints(block, texts, size);
        readVarints(block, counts, size);
        addUpGaps(0, size);
      } else {
        block.asIntBuffer().get(texts, 0, size).get(counts, 0, size);
      }
    }

    private void addUpGaps(int first, int size) {
      texts[0] += first;
      for (int i = 1; i < size; i++) {
        texts[i] += texts[i - 1];
      }
    }

    static void unpack(ByteBuffer block, int[] values) {
      int bits = block.get();
      int start = block.position();
      long mask = (1L << bits) - 1;
      for (int lane = 0; lane < LANES; lane++) {
        int at = start + lane * Integer.BYTES;
        long held = 0;
        int heldBits = 0;
        for (int i = lane; i < BLOCK_SIZE; i += LANES) {
          if (heldBits < bits) {
            held |= Integer.toUnsignedLong(block.getInt(at)) << heldBits;
            heldBits += Integer.SIZE;
            at += LANES * Integer.BYTES;
          }
          values[i] = (int) (held & mask);
          held >>>= bits;
          heldBits -= bits;
        }
      }
      block.position(start + bits * BLOCK_SIZE / Byte.SIZE);
    }

    private static void readVarints(ByteBuffer block, int[] values, int size) {
      for (int i = 0; i < size; i++) {
        values[i] = 0;
        byte next = -1;
        for (int shift = 0; next < 0; shift += 7) {
          next = block.get();
          values[i] |= (next & 0x7f) << shift;
        }
      }
    }
  }
}
