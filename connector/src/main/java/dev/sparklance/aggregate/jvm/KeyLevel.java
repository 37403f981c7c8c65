package dev.sparklance.aggregate.jvm;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Numbers the pairs of a group and a key, which are the groups of one more key column. */
final class KeyLevel {
  /** For each pair, twice the group that it refines, plus 1 if its key is NULL. */
  private int[] parents = new int[16];

  private long[] keys = new long[16];

  /** A pair's number plus 1, by its hash. */
  private int[] slots = new int[32];

  private int size;

  int size() {
    return size;
  }

  int parentOf(int group) {
    return parents[group] >> 1;
  }

  boolean isNull(int group) {
    return (parents[group] & 1) != 0;
  }

  long keyOf(int group) {
    return keys[group];
  }

  /** Replaces each row's group with the one that its key makes of it. */
  void refine(int[] groups, long[] rowKeys, long @Nullable [] nulls, int rows) {
    for (int i = 0; i < rows; i++) {
      boolean isNull = nulls != null && nulls[i] != 0;
      groups[i] = find(2 * groups[i] + (isNull ? 1 : 0), isNull ? 0 : rowKeys[i]);
    }
  }

  private int find(int parent, long key) {
    int slot = slotOf(parent, key);
    for (int found; (found = slots[slot] - 1) >= 0; slot = (slot + 1) & (slots.length - 1)) {
      if (keys[found] == key && parents[found] == parent) {
        return found;
      }
    }
    return add(slot, parent, key);
  }

  private int add(int slot, int parent, long key) {
    parents[size] = parent;
    keys[size] = key;
    slots[slot] = ++size;
    if (size == keys.length) {
      grow();
    }
    return size - 1;
  }

  private void grow() {
    parents = Arrays.copyOf(parents, 2 * size);
    keys = Arrays.copyOf(keys, 2 * size);
    slots = new int[4 * size];
    for (int group = 0; group < size; group++) {
      int slot = slotOf(parents[group], keys[group]);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = group + 1;
    }
  }

  private int slotOf(int parent, long key) {
    long mixed = (key + parent * 0xC2B2AE3D27D4EB4FL) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 32)) * 0xC2B2AE3D27D4EB4FL) >>> 32) & (slots.length - 1);
  }
}
