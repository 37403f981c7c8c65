package dev.sparklance.engine.index;

import java.util.Arrays;
import java.util.Objects;
import scala.collection.mutable.LongMap;

/** The partition of each row id, in four bytes a row. Ids come in long runs, stable or not. */
final class RowPartitions {
  private static final int PAGE_BITS = 14;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;
  private static final int[] NO_PAGE = {};

  /** A page holds each partition plus one, and is only as long as its last row needs. */
  private final LongMap<int[]> pages = new LongMap<>();

  void put(long rowId, int partition) {
    int[] page = pageOf(rowId);
    int slot = (int) (rowId & PAGE_MASK);
    if (slot >= page.length) {
      page = Arrays.copyOf(page, Math.max(1, 2 * Integer.highestOneBit(slot)));
      pages.update(rowId >>> PAGE_BITS, page);
    }
    page[slot] = partition + 1;
  }

  int get(long rowId) {
    int[] page = pageOf(rowId);
    int slot = (int) (rowId & PAGE_MASK);
    return slot < page.length ? page[slot] - 1 : VectorPartitions.NONE;
  }

  private int[] pageOf(long rowId) {
    return Objects.requireNonNullElse(pages.getOrNull(rowId >>> PAGE_BITS), NO_PAGE);
  }
}
