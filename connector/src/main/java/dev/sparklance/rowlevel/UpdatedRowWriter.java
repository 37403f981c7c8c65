package dev.sparklance.rowlevel;

import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.scan.task.RowFetcher;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.RowWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Writes updated rows, with the ids and the unassigned columns that they had before. */
final class UpdatedRowWriter {
  private static final long MAX_WAITING_BYTES = 8 << 20;

  private final RowLevelJob job;
  private final RowWriter rows;
  private final RowFetcher fetcher;
  private final UnsafeProjection detach;
  private final boolean[] isCarried;
  private final int[] ordinals;
  private final List<Long> waitingIds = new ArrayList<>();
  private final Deque<UnsafeRow> waitingRows = new ArrayDeque<>();
  private final LongStream.Builder allIds = LongStream.builder();
  private long waitingBytes;

  /** Starts low and grows with what the fetches show of the rows' width. */
  private int fetchRows = CostModel.UNSAMPLED_ROWS;

  UpdatedRowWriter(RowLevelJob job) {
    this.job = job;
    StructType carried = job.carried().columns();
    StructField[] columns = job.source().fields().clone();
    isCarried = new boolean[columns.length];
    ordinals = new int[columns.length];
    for (int i = 0; i < columns.length; i++) {
      isCarried[i] = carried.getFieldIndex(columns[i].name()).isDefined();
      ordinals[i] = isCarried[i] ? carried.fieldIndex(columns[i].name()) : i;
      columns[i] = isCarried[i] ? carried.fields()[ordinals[i]] : columns[i];
    }
    rows = new RowWriter(job.files(), new StructType(columns));
    fetcher = new RowFetcher(job.carried());
    detach = UnsafeProjection.create(job.source());
  }

  void write(long rowId, InternalRow row) {
    if (job.keepsRowIds()) {
      allIds.add(rowId);
    }
    if (job.carried().columns().isEmpty()) {
      rows.write(row);
      return;
    }
    UnsafeRow copy = detach.apply(row).copy();
    waitingIds.add(rowId);
    waitingRows.add(copy);
    waitingBytes += copy.getSizeInBytes();
    if (waitingIds.size() >= fetchRows || waitingBytes >= MAX_WAITING_BYTES) {
      writeWaiting();
    }
  }

  List<DataFragment> finish() {
    writeWaiting();
    List<DataFragment> written = rows.finish();
    return job.keepsRowIds() ? LanceFragments.withRowIds(written, allIds.build()) : written;
  }

  RowWriter rows() {
    return rows;
  }

  int waiting() {
    return waitingIds.size();
  }

  private void writeWaiting() {
    if (waitingIds.isEmpty()) {
      return;
    }
    long bytesBefore = rows.valueBytes();
    InternalRow[] sources = new InternalRow[ordinals.length];
    fetcher.forEachRow(
        waitingIds,
        stored -> {
          InternalRow assigned = waitingRows.remove();
          Arrays.setAll(sources, i -> isCarried[i] ? stored : assigned);
          rows.write(sources, ordinals);
        });
    fetchRows =
        Math.min(
            4 * fetchRows,
            BatchSizer.rowsOfWidth(
                job.files().options(), (rows.valueBytes() - bytesBefore) / waitingIds.size()));
    waitingIds.clear();
    waitingBytes = 0;
  }
}
