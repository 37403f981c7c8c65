package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.StoredFiles;
import dev.sparklance.engine.format.DeletionFiles;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import dev.sparklance.table.StoredFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.UInt8Vector;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Tells the entries of an index that hold in a version from those of deleted or changed rows. */
final class LiveRowIds {
  private static final List<String> ROW_ID = List.of(ColumnNames.ROW_ID);
  private static final int BATCH_ROWS = 1 << 16;

  /**
   * One scan takes the deletions of small fragments together, but is slow on those of large ones.
   */
  private static final int LARGE_FRAGMENT_ROWS = 4096;

  private LiveRowIds() {}

  /**
   * The live rows of the fragments that a segment covers. A row that another client updated may
   * have kept its stable id, but then it lies in a fragment that the segment does not cover.
   */
  static Roaring64NavigableMap coveredBy(Snapshot snapshot, IndexSegment segment) {
    Roaring64NavigableMap ids = new Roaring64NavigableMap();
    List<Integer> toScan = new ArrayList<>();
    for (DataFragment fragment : snapshot.fragments()) {
      if (!segment.fragmentIds().contains(fragment.id())) {
        continue;
      }
      Optional<StoredFile> deletions =
          fragment
              .deletionFile()
              .filter(
                  file ->
                      fragment.storedRows() >= LARGE_FRAGMENT_ROWS
                          && StoredFiles.canOpen(snapshot, file));
      if (snapshot.capabilities().keepsRowIds()
          || (deletions.isEmpty() && fragment.liveRows() < fragment.storedRows())) {
        toScan.add(fragment.id());
      } else {
        long first = DataFragment.address(fragment.id(), 0);
        ids.addRange(first, first + fragment.storedRows());
        deletions.ifPresent(
            file ->
                DeletionFiles.read(snapshot, file)
                    .forEach((int offset) -> ids.removeLong(first + offset)));
      }
    }
    if (!toScan.isEmpty()) {
      scan(snapshot, toScan, ids);
    }
    return ids;
  }

  private static void scan(Snapshot snapshot, List<Integer> fragments, Roaring64NavigableMap into) {
    ScanRequest request = ScanRequest.of(List.of(ROW_ID), Optional.of(fragments), BATCH_ROWS);
    try (Batches batches = Batches.scan(snapshot, request)) {
      while (batches.next()) {
        UInt8Vector ids = (UInt8Vector) batches.vector(ROW_ID);
        for (int row = 0; row < batches.rows(); row++) {
          into.addLong(ids.get(row));
        }
      }
    }
  }
}
