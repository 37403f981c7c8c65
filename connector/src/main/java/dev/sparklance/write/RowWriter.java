package dev.sparklance.write;

import dev.sparklance.engine.file.FilePurpose;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.file.FragmentWriter;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.column.RowBuffer;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Writes one task's rows as data files, and decides where batches and files end. */
final class RowWriter implements AutoCloseable {

  /** Readers size batches from a few rows of a file, so far wider rows start a new one. */
  private static final long WIDE_ROW = 16 << 10;

  private static final int FAR_WIDER = 16;

  private final TableRef table;
  private final RowBuffer buffer;
  private final FragmentWriter files;
  private final long maxFileRows;
  private final long maxFileBytes;

  private final boolean oneFile;
  private long rowsSent;
  private long bytesSent;
  private long fileRows;
  private long fileBytes;
  private int filesStarted;
  private boolean finished;

  public RowWriter(FileSpec spec, StructType source, FilePurpose purpose) {
    oneFile = purpose == FilePurpose.COLUMNS;
    table = spec.table();
    buffer = new RowBuffer(spec, source);
    files = new FragmentWriter(spec, purpose);
    maxFileRows = spec.options().get(Settings.MAX_ROWS_PER_FILE);
    maxFileBytes = spec.options().get(Settings.MAX_BYTES_PER_FILE);
  }

  /** See {@link RowBuffer#addPlaceholder}. */
  public void writePlaceholder() {
    buffer.addPlaceholder();
    flushIfFull();
  }

  public void write(InternalRow row) {
    try {
      do {
        buffer.add(row);
      } while (flushIfOverflown());
    } catch (Refusal e) {
      throw e.of(table);
    }
    flushIfFull();
  }

  /** See {@link RowBuffer#add(InternalRow[], int[])}. */
  public void write(InternalRow[] sources, int[] ordinals) {
    try {
      do {
        buffer.add(sources, ordinals);
      } while (flushIfOverflown());
    } catch (Refusal e) {
      throw e.of(table);
    }
    flushIfFull();
  }

  /** Completes the files, in the order of their rows. It can be called again. */
  public List<DataFragment> finish() {
    flush();
    List<DataFragment> written = files.finish();
    fileBytes = 0;
    finished = true;
    return written;
  }

  /** Deletes the files, even complete ones. */
  public void abort() {
    files.abort();
  }

  /** The size of all values so far, before encoding. */
  public long valueBytes() {
    return bytesSent + buffer.bytes();
  }

  /** An open file counts with the size of its values before encoding. */
  public WriteProgress progress() {
    long complete = files.written().stream().mapToLong(DataFragment::bytes).sum();
    return new WriteProgress(
        rowsSent + buffer.rows(),
        complete + fileBytes,
        Math.max(filesStarted, files.written().size()));
  }

  @Override
  public void close() {
    if (!finished) {
      abort();
    }
    buffer.close();
  }

  private boolean flushIfOverflown() {
    boolean overflows = buffer.overflows();
    if (overflows) {
      flush();
    }
    return overflows;
  }

  private void flushIfFull() {
    if (buffer.isFull() || isFull(buffer.rows(), buffer.bytes())) {
      flush();
    }
  }

  private boolean isFull(long moreRows, long moreBytes) {
    return !oneFile
        && (fileRows + moreRows >= maxFileRows
            || fileBytes + moreBytes >= maxFileBytes
            || buffer.wantsNewFile());
  }

  private void flush() {
    int rows = buffer.rows() - (buffer.overflows() ? 1 : 0);
    long bytes = buffer.bytes();
    if (rows == 0) {
      return;
    }
    if (fileRows > 0
        && !oneFile
        && bytes / rows > Math.max(WIDE_ROW, FAR_WIDER * fileBytes / fileRows)) {
      endFile();
    }
    files.write(buffer.take());
    filesStarted += fileRows == 0 ? 1 : 0;
    rowsSent += rows;
    bytesSent += bytes;
    fileRows += rows;
    fileBytes += bytes;
    if (isFull(0, 0)) {
      endFile();
    }
  }

  private void endFile() {
    buffer.endFile();
    files.endFile();
    fileRows = 0;
    fileBytes = 0;
  }
}
