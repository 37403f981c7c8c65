package dev.sparklance.engine;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Measures rows in memory. File sizes cannot: a megabyte of text may be stored in a few bytes. */
public final class RowSampler {
  private record Key(int fragmentId, long offset, List<List<String>> columns) {}

  private RowSampler() {}

  /** The bytes in these columns of a fragment's n-th live row. */
  public static long width(
      Snapshot snapshot, int fragmentId, long offset, List<List<String>> columns) {
    // Not take(), which needs 40 ms to find a position in a large fragment that has deletions.
    ScanRequest oneRow =
        new ScanRequest(
            columns,
            Optional.of(List.of(fragmentId)),
            Optional.empty(),
            List.of(),
            offset,
            OptionalLong.of(1),
            new ScanRequest.Tuning(1, false));
    return snapshot.remember(
        new Key(fragmentId, offset, columns),
        "sample",
        dataset -> {
          try (Batches row = Batches.scan(snapshot, oneRow)) {
            return row.next()
                ? columns.stream().mapToLong(path -> row.vector(path).getBufferSize()).sum()
                : 0L;
          }
        });
  }
}
