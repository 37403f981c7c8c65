package dev.sparklance.rowlevel;

import dev.sparklance.commit.change.ColumnPatch;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.scan.task.FileRows;
import dev.sparklance.spark.Cluster;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.ColumnFile;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.roaringbitmap.RoaringBitmap;

/** Writes the assigned columns of a fragment anew, with other values for the updated rows. */
final class ColumnPatcher implements AutoCloseable {
  private final DataFragment fragment;
  private final ColumnFile file;
  private final RoaringBitmap offsets = new RoaringBitmap();

  ColumnPatcher(RowLevelJob job, Snapshot snapshot, DataFragment fragment) {
    this.fragment = fragment;
    file =
        new ColumnFile(
            snapshot, fragment, job.columnFiles(), job.cost().assigned().columns(), true);
  }

  /** Copies each patch's new values from its file, over those of a later version. */
  static List<ColumnPatch> rebase(RowLevelJob job, Snapshot latest, List<ColumnPatch> stale) {
    return Cluster.map(stale, patch -> rebase(job, latest, patch));
  }

  private static ColumnPatch rebase(RowLevelJob job, Snapshot latest, ColumnPatch patch) {
    ReadSpec assigned = job.cost().assigned();
    DataFragment fragment = latest.metadata().fragment(patch.source().id());
    int[] ordinals = IntStream.range(0, assigned.columns().size()).toArray();
    AtomicLong next = new AtomicLong(DataFragment.address(fragment.id(), 0));
    try (ColumnPatcher patcher = new ColumnPatcher(job, latest, fragment)) {
      FileRows.forEach(
          assigned,
          "data/" + patch.file().files().get(0),
          BatchSizer.rowsOfWidth(
              job.files().options(),
              Math.max(
                  BatchSizer.sampleWidth(assigned, patch.source()),
                  patch.file().bytes() / fragment.storedRows())),
          row -> {
            long address = next.getAndIncrement();
            if (patch.offsets().contains((int) address)) {
              patcher.put(address, row, ordinals);
            }
          });
      return patcher.finish();
    }
  }

  boolean awaits(long address) {
    return file.awaits(address);
  }

  void put(long address, InternalRow values, int[] ordinals) {
    file.put(address, values, ordinals);
    offsets.add((int) address);
  }

  ColumnPatch finish() {
    offsets.runOptimize();
    return new ColumnPatch(fragment, file.finish(), offsets);
  }

  @Override
  public void close() {
    file.close();
  }
}
