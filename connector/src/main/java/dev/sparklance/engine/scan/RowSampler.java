package dev.sparklance.engine.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Filter;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Measures rows in memory. File sizes cannot: a megabyte of text may be stored in a few bytes. */
public final class RowSampler {

  private RowSampler() {}

  /**
   * The bytes in these columns of a fragment's n-th row. It is quicker to count deleted rows too.
   */
  public static long width(
      Snapshot snapshot,
      int fragmentId,
      long offset,
      List<List<String>> columns,
      boolean withDeleted) {
    // Not by default take(), which needs 40 ms to find a position in a large fragment that has
    // deletions.
    ScanRequest oneRow =
        new ScanRequest(
            columns,
            Optional.of(List.of(fragmentId)),
            Filter.all(),
            List.of(),
            offset,
            OptionalLong.of(1),
            new ScanRequest.Tuning(1, false),
            withDeleted);
    return snapshot.remember(
        oneRow,
        "sample",
        dataset -> {
          boolean fetched =
              Batches.isSlowToName(snapshot, columns)
                  && columns.stream().allMatch(path -> path.size() == 1);
          try (Batches row =
              fetched
                  ? Batches.takeAt(
                      snapshot, List.of(rowsBefore(snapshot, fragmentId) + offset), columns)
                  : Batches.scan(snapshot, oneRow)) {
            return row.next()
                ? columns.stream().mapToLong(path -> row.vector(path).getBufferSize()).sum()
                : 0L;
          }
        });
  }

  private static long rowsBefore(Snapshot snapshot, int fragmentId) {
    return DataFragment.liveRows(
        snapshot.fragments().stream().takeWhile(fragment -> fragment.id() != fragmentId).toList());
  }
}
