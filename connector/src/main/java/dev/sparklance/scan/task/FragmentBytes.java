package dev.sparklance.scan.task;

import dev.sparklance.engine.format.Pages.Page;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FragmentSlice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** How the bytes of some columns are spread over a fragment's stored rows. */
final class FragmentBytes {

  /** Where pages start or end, and the bytes before each of these offsets. */
  private final long[] offsets;

  private final double[] before;
  private final long mostBatchBytes;
  private final List<Page> reserving;

  FragmentBytes(List<Page> pages) {
    reserving = pages.stream().filter(page -> page.reservedRowBytes() > 0).toList();
    offsets =
        pages.stream()
            .flatMapToLong(page -> LongStream.of(page.from(), page.to()))
            .sorted()
            .distinct()
            .toArray();
    double[] widthChange = new double[offsets.length];
    for (Page page : pages) {
      double width = (double) page.bytes() / (page.to() - page.from());
      widthChange[Arrays.binarySearch(offsets, page.from())] += width;
      widthChange[Arrays.binarySearch(offsets, page.to())] -= width;
    }
    before = new double[offsets.length];
    double width = 0;
    for (int i = 1; i < offsets.length; i++) {
      width += widthChange[i - 1];
      before[i] = before[i - 1] + width * (offsets[i] - offsets[i - 1]);
    }
    mostBatchBytes =
        CostModel.MOST_BATCH_BYTES + pages.stream().mapToLong(Page::bytes).max().orElse(0);
  }

  double in(FragmentSlice offsets) {
    return between(offsets.from(), offsets.to());
  }

  private double between(long from, long to) {
    return before(to) - before(from);
  }

  /** The most rows, up to {@code wanted}, that fit a batch wherever it lies in a range. */
  int batchRows(long from, long to, int wanted) {
    int rows = (int) Math.min(wanted, reservableRows(from, to));
    while (rows > 1 && fullestBatch(from, to, rows) > mostBatchBytes) {
      rows /= 2;
    }
    return rows;
  }

  /**
   * The ends of the parts of a range that have only narrow rows or only wide ones, and about {@code
   * mostBytes} at most. A row is wide if {@code batchRows} like it overfill a batch.
   */
  List<Long> cut(long from, long to, int batchRows, long mostBytes) {
    List<Long> ends = new ArrayList<>();
    long start = from;
    for (long offset : offsets) {
      if (from < offset
          && offset < to
          && (isWide(offset - 1, batchRows) != isWide(offset, batchRows)
              || between(start, offset) >= mostBytes)) {
        ends.add(offset);
        start = offset;
      }
    }
    ends.add(to);
    return ends;
  }

  private boolean isWide(long row, int batchRows) {
    return between(row, row + 1) * batchRows > mostBatchBytes
        || reservableRows(row, row + 1) < batchRows;
  }

  /** The most rows of a page that lance-core can surely reserve a batch for. */
  static long reservableRows(Page page) {
    return Math.max(1, CostModel.MOST_RESERVED_BYTES / Math.max(1, page.reservedRowBytes()));
  }

  private long reservableRows(long from, long to) {
    return reserving.stream()
        .filter(page -> page.from() < to && from < page.to())
        .mapToLong(FragmentBytes::reservableRows)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** The fullest batch starts or ends where the width of rows changes. */
  private double fullestBatch(long from, long to, int rows) {
    return Arrays.stream(offsets)
        .map(offset -> Math.max(from, Math.min(to, offset)))
        .mapToDouble(
            offset ->
                Math.max(
                    between(Math.max(from, offset - rows), offset),
                    between(offset, Math.min(to, offset + rows))))
        .max()
        .orElse(0);
  }

  private double before(long offset) {
    int found = Arrays.binarySearch(offsets, offset);
    int next = found < 0 ? -found - 1 : found;
    if (next == 0) {
      return 0;
    } else if (next == offsets.length) {
      return before[next - 1];
    }
    double share = (double) (offset - offsets[next - 1]) / (offsets[next] - offsets[next - 1]);
    return before[next - 1] + share * (before[next] - before[next - 1]);
  }
}
