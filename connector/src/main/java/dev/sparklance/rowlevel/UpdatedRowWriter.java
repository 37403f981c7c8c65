package dev.sparklance.rowlevel;

import dev.sparklance.engine.file.FilePurpose;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.scan.task.RowFetcher;
import dev.sparklance.spark.Scala;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.LayoutWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Writes updated rows, with the ids and the unassigned columns that they had before. */
final class UpdatedRowWriter {

  private static final long MAX_WAITING_BYTES = 8 << 20;

  private final RowLevelJob job;
  private final LayoutWriter rows;
  private final RowFetcher fetcher;

  /** Copies one of Spark's rows, with its id after it. */
  private final UnsafeProjection detach;

  private final InternalRow id =
      new SpecificInternalRow(new StructType().add("id", DataTypes.LongType));
  private final JoinedRow joined = new JoinedRow();

  /** Picks each column from such a copy, or from the stored row that follows it. */
  private final ProjectingInternalRow updated;

  private final List<Long> waitingAddresses = new ArrayList<>();
  private final Deque<UnsafeRow> waitingRows = new ArrayDeque<>();
  private long waitingBytes;

  /** Starts low and grows with what the fetches show of the rows' width. */
  private int fetchRows = CostModel.UNSAMPLED_ROWS;

  UpdatedRowWriter(RowLevelJob job) {
    this.job = job;
    StructType carried = job.carried().columns();
    StructType given = job.source().add(ColumnNames.ROW_ID, DataTypes.LongType);
    StructField[] columns = given.fields().clone();
    List<Object> ordinals = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      boolean isCarried = carried.getFieldIndex(columns[i].name()).isDefined();
      ordinals.add(isCarried ? given.size() + carried.fieldIndex(columns[i].name()) : i);
      columns[i] = isCarried ? carried.apply(columns[i].name()) : columns[i];
    }
    updated =
        new ProjectingInternalRow(new StructType(columns), Scala.seq(ordinals).toIndexedSeq());
    rows =
        new LayoutWriter(
            job.files(),
            LayoutWriter.Rows.clustered(job.files(), updated.schema(), job.keepsRowIds()),
            FilePurpose.NEW_ROWS);
    fetcher = new RowFetcher(job.carried());
    detach = UnsafeProjection.create(given);
  }

  void write(long address, long rowId, InternalRow row) {
    id.setLong(0, rowId);
    UnsafeRow copy = detach.apply(joined.apply(row, id));
    if (job.carried().columns().isEmpty()) {
      rows.write(copy);
      return;
    }
    waitingAddresses.add(address);
    waitingRows.add(copy.copy());
    waitingBytes += copy.getSizeInBytes();
    if (waitingAddresses.size() >= fetchRows || waitingBytes >= MAX_WAITING_BYTES) {
      writeWaiting();
    }
  }

  List<DataFragment> finish() {
    writeWaiting();
    return rows.finish();
  }

  LayoutWriter rows() {
    return rows;
  }

  int waiting() {
    return waitingAddresses.size();
  }

  private void writeWaiting() {
    if (waitingAddresses.isEmpty()) {
      return;
    }
    long bytesBefore = rows.valueBytes();
    int idOrdinal = job.source().size();
    fetcher.forEachRow(
        new RowRefs(
            waitingRows.stream().mapToLong(row -> row.getLong(idOrdinal)).toArray(),
            waitingAddresses.stream().mapToLong(Long::longValue).toArray()),
        stored -> {
          updated.project(joined.apply(waitingRows.remove(), stored));
          rows.write(updated);
        });
    fetchRows =
        Math.min(
            4 * fetchRows,
            BatchSizer.rowsOfWidth(
                job.files().options(),
                (rows.valueBytes() - bytesBefore) / waitingAddresses.size()));
    waitingAddresses.clear();
    waitingBytes = 0;
  }
}
