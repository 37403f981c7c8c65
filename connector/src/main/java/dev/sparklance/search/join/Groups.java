package dev.sparklance.search.join;

import java.util.Arrays;

/** Numbers of rows or queries, each in one or more groups, sorted by group. */
final class Groups {
  /** An entry is the number of a key, a partition and a member, in one long. */
  private static final int MEMBER_BITS = 19;

  /** A block or a chunk ends once it has this many, which those bits can number. */
  static final int MOST_MEMBERS = 1 << 18;

  private static final int PARTITION_BITS = 25;

  private long[] entries = new long[16];
  private int size;

  void add(int key, int partition, int member) {
    if (size == entries.length) {
      entries = Arrays.copyOf(entries, 2 * size);
    }
    entries[size++] = ((long) key << PARTITION_BITS | (partition + 1)) << MEMBER_BITS | member;
  }

  void sort() {
    Arrays.sort(entries, 0, size);
  }

  int size() {
    return size;
  }

  long groupAt(int position) {
    return entries[position] >>> MEMBER_BITS;
  }

  /** The first position whose group is this or a later one. */
  int startOf(long group) {
    int found = Arrays.binarySearch(entries, 0, size, group << MEMBER_BITS);
    return found < 0 ? -found - 1 : found;
  }

  int[] members(int from, int to) {
    int[] members = new int[to - from];
    for (int i = 0; i < members.length; i++) {
      members[i] = (int) (entries[from + i] & ((1 << MEMBER_BITS) - 1));
    }
    return members;
  }
}
