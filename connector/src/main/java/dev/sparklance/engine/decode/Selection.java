package dev.sparklance.engine.decode;

import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;

/** Some rows of a fragment: the first {@code count} of these offsets, which ascend. */
public record Selection(int[] rows, int count) {
  public static Selection range(int from, int to) {
    int[] rows = new int[to - from];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = from + i;
    }
    return new Selection(rows, rows.length);
  }

  /** The rows of a bitmap from one offset up to another. */
  public static Selection within(RoaringBitmap offsets, int from, int to) {
    int[] rows = offsets.selectRange(from, to).toArray();
    return new Selection(rows, rows.length);
  }

  /** Its entries from one up to another. */
  public Selection part(int from, int to) {
    return to - from == count
        ? this
        : new Selection(from == 0 ? rows : Arrays.copyOfRange(rows, from, to), to - from);
  }

  public boolean isEmpty() {
    return count == 0;
  }

  int first() {
    return rows[0];
  }

  int last() {
    return rows[count - 1];
  }

  /** Whether no row is missing between the entries from one up to another. */
  boolean isDense(int from, int to) {
    return rows[to - 1] - rows[from] == to - 1 - from;
  }

  /** The first entry, from {@code from} on, that is not before a row. */
  int seek(int from, int row) {
    int found = Arrays.binarySearch(rows, from, count, row);
    return found < 0 ? -found - 1 : found;
  }

  /** These rows but for {@code some}, which are among them. */
  public Selection without(Selection some) {
    int[] left = new int[count - some.count];
    for (int i = 0, other = 0; i < count; i++) {
      if (other < some.count && rows[i] == some.rows[other]) {
        other++;
      } else {
        left[i - other] = rows[i];
      }
    }
    return new Selection(left, left.length);
  }
}
