package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.StoredFiles;
import dev.sparklance.engine.format.DeletionFiles;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.DeletionFile;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What a task needs to know of a fragment. */
public record FragmentSummary(
    int id, long liveRows, long storedRows, long bytesPerRow, @Nullable DeletionFile deletions)
    implements Serializable {
  public static FragmentSummary of(DataFragment fragment) {
    return new FragmentSummary(
        fragment.id(),
        fragment.liveRows(),
        fragment.storedRows(),
        fragment.bytes() / Math.max(1, fragment.storedRows()),
        fragment.deletions());
  }

  public boolean hasDeletions() {
    return liveRows < storedRows;
  }

  /** Whether {@link #deleted} can be had. */
  public boolean knowsDeletions(Snapshot snapshot) {
    return deletions == null || StoredFiles.canOpen(snapshot, deletions.stored(id));
  }

  /** The offsets of its deleted rows. */
  public RoaringBitmap deleted(Snapshot snapshot) {
    return deletions == null
        ? new RoaringBitmap()
        : DeletionFiles.read(snapshot, deletions.stored(id));
  }

  /** The offset of the n-th live row. */
  long offsetOf(Snapshot snapshot, long liveRow) {
    return deletions == null
        ? liveRow
        : RoaringBitmap.flip(deleted(snapshot), 0, storedRows).select((int) liveRow);
  }

  public long liveRowsBefore(Snapshot snapshot, long offset) {
    return offset - deleted(snapshot).rangeCardinality(0, offset);
  }
}
