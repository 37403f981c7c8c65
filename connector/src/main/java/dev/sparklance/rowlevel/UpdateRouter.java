package dev.sparklance.rowlevel;

import dev.sparklance.commit.change.ColumnPatch;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.WriteProgress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Sends one task's updated rows the cheaper way. It holds back a fragment's updates until there are
 * enough of them to rewrite its columns; if the fragment ends first, they are moved.
 */
final class UpdateRouter implements AutoCloseable {
  private static final long MAX_HELD_BYTES = 32 << 20;

  /** Deletes a row, and writes it anew with these values in the columns that are assigned. */
  interface Mover {
    void move(long address, long rowId, InternalRow row);
  }

  private record Held(long address, long rowId, UnsafeRow row) {}

  private final RowLevelJob job;
  private final Mover mover;
  private final int[] assigned;
  private final UnsafeProjection detach;
  private final List<Held> held = new ArrayList<>();
  private final List<ColumnPatch> patches = new ArrayList<>();

  /**
   * The fragments that no update has reached yet. Rows that come out of order are moved, which is
   * always right.
   */
  private final Map<Integer, DataFragment> unseen;

  private @Nullable DataFragment current;
  private @Nullable ColumnPatcher patcher;
  private long heldBytes;
  private long patchedRows;
  private long enoughRows;

  UpdateRouter(RowLevelJob job, Mover mover) {
    this.job = job;
    this.mover = mover;
    assigned =
        Arrays.stream(job.cost().assigned().columns().fieldNames())
            .mapToInt(job.source()::fieldIndex)
            .toArray();
    detach = UnsafeProjection.create(job.source());
    unseen = new HashMap<>(job.carried().snapshot().fragmentsById());
  }

  void update(long address, long rowId, InternalRow row) {
    if (current == null || current.id() != DataFragment.idOf(address)) {
      endFragment();
      current = unseen.remove(DataFragment.idOf(address));
      enoughRows = current == null ? 0 : job.cost().leastRowsForColumns(current);
    }
    if (current == null || patcher != null) {
      send(address, rowId, row);
      return;
    }
    UnsafeRow copy = detach.apply(row).copy();
    held.add(new Held(address, rowId, copy));
    heldBytes += copy.getSizeInBytes();
    if (held.size() >= enoughRows) {
      enoughRows = job.cost().rowsForColumns(current);
    }
    if (held.size() >= enoughRows || heldBytes >= MAX_HELD_BYTES) {
      // With no room to wait longer, the rest of the fragment is taken to be like its start.
      if (held.size() * (double) current.storedRows() / ((int) address + 1) >= enoughRows) {
        patcher = new ColumnPatcher(job, job.carried().snapshot(), current);
      }
      release();
    }
  }

  List<ColumnPatch> finish() {
    endFragment();
    return List.copyOf(patches);
  }

  /** The files that are complete. */
  List<DataFragment> written() {
    return patches.stream().map(ColumnPatch::file).toList();
  }

  WriteProgress progress() {
    return new WriteProgress(
        held.size() + patchedRows,
        written().stream().mapToLong(DataFragment::bytes).sum(),
        patches.size());
  }

  @Override
  public void close() {
    if (patcher != null) {
      patcher.close();
      patcher = null;
    }
  }

  private void endFragment() {
    release();
    if (patcher != null) {
      patches.add(patcher.finish());
    }
    close();
  }

  private void release() {
    held.forEach(update -> send(update.address(), update.rowId(), update.row()));
    held.clear();
    heldBytes = 0;
  }

  private void send(long address, long rowId, InternalRow row) {
    if (patcher != null && patcher.awaits(address)) {
      patcher.put(address, row, assigned);
      patchedRows++;
    } else {
      mover.move(address, rowId, row);
    }
  }
}
