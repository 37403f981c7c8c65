package dev.sparklance.write.column;

import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.file.FilledBatch;
import dev.sparklance.engine.workaround.BlobLayout;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Settings;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Collects Spark's rows into Arrow batches. */
public final class RowBuffer implements AutoCloseable {
  /** Arrow pools buffers of up to 4 MiB. A larger one is mapped and faulted in anew each time. */
  private static final long BATCH_BYTES = 3 << 20;

  /**
   * After each batch, lance-core waits until a store has taken all its parts of 5 MiB. These give
   * it three to send at once.
   */
  static final long STORE_BATCH_BYTES = 15 << 20;

  private static final int BATCH_ROWS = 16_384;

  private final BatchBuilder batch;
  private final boolean hasBlobs;
  private final long maxBatchBytes;
  private final long maxPackBytes;
  private final int[] columnOrder;
  private final ColumnWriter[] columns;
  private final FieldWriters writers;
  private final long leastRowWidth;

  private int rows;

  /** {@code source} has the type of the values for each of the fields, in order. */
  public RowBuffer(FileSpec files, StructType source) {
    List<Field> fields = files.schema().fields();
    batch = new BatchBuilder(files);
    hasBlobs = BlobLayout.appliesTo(files.schema());
    columnOrder = BlobLayout.columnOrder(files.schema());
    maxBatchBytes = files.table().location().isLocal() ? BATCH_BYTES : STORE_BATCH_BYTES;
    maxPackBytes = files.options().get(Settings.BLOB_PACK_BYTES);
    columns = new ColumnWriter[fields.size()];
    Arrays.setAll(
        columns,
        i ->
            ColumnWriters.of(
                new Target(
                    fields.get(i), source.fields()[i].dataType(), fields.get(i).getName(), batch)));
    leastRowWidth = fields.stream().mapToLong(ColumnWriters::leastWidth).sum();
    writers = new FieldWriters(columns);
  }

  public void add(InternalRow row) {
    writers.write(row);
    rows++;
  }

  /** Adds a row whose column {@code i} is value {@code ordinals[i]} of {@code sources[i]}. */
  public void add(InternalRow[] sources, int[] ordinals) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].write(sources[i], ordinals[i]);
    }
    rows++;
  }

  /** Adds a row without values, to hold the place of one that is deleted or left out. */
  public void addPlaceholder() {
    for (ColumnWriter column : columns) {
      column.writeAbsent();
    }
    rows++;
  }

  public int rows() {
    return rows;
  }

  public long bytes() {
    return rows * leastRowWidth + batch.variableBytes;
  }

  public boolean isFull() {
    return rows >= BATCH_ROWS || bytes() >= maxBatchBytes;
  }

  /** Whether the last row found no key left in a dictionary. It must go in the next batch. */
  public boolean overflows() {
    Refusal overflow = batch.overflow;
    if (overflow != null && rows == 1) {
      throw overflow;
    }
    return overflow != null;
  }

  /** Whether the current file must end after the buffered rows. */
  public boolean wantsNewFile() {
    return batch.pack.bytesInFile() >= maxPackBytes;
  }

  /** Notes that the buffered rows, and those that follow, go to a new file. */
  public void endFile() {
    batch.pack.startFile();
  }

  /** Hands over the rows so far, but for one that {@link #overflows}. */
  public FilledBatch take() {
    boolean overflows = overflows();
    for (int column : columnOrder) {
      columns[column].drain();
    }
    if (hasBlobs) {
      batch.pack.drain(rows);
    }
    FilledBatch filled = batch.finish(rows);
    rows = 0;
    return overflows ? filled.withoutLastRow(batch.files) : filled;
  }

  @Override
  public void close() {
    batch.release();
  }
}
