package dev.sparklance.write;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FilePurpose;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.AddressCursor;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.table.DataFragment;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Writes one more data file for a fragment, with new values of some columns. It has a row for each
 * that the fragment stores, deleted ones included, since columns are matched by position.
 */
public final class ColumnFile implements AutoCloseable {
  private final DataFragment fragment;
  private final RowWriter writer;
  private final @Nullable SplitReader stored;
  private final AddressCursor old;
  private final InternalRow[] sources;
  private final int[] oldOrdinals;
  private long nextOffset;

  /**
   * @param source the types of the values, under the names of their columns
   * @param keepsOthers whether a row without a new value keeps the one that it has
   */
  public ColumnFile(
      Snapshot snapshot,
      DataFragment fragment,
      FileSpec files,
      StructType source,
      boolean keepsOthers) {
    this.fragment = fragment;
    sources = new InternalRow[source.size()];
    oldOrdinals = IntStream.rangeClosed(1, source.size()).toArray();
    writer = new RowWriter(files, source, FilePurpose.COLUMNS);
    stored =
        keepsOthers
            ? new SplitReader(
                ReadSpec.of(snapshot, AddressCursor.addressed(source), files.options()),
                Split.of(fragment))
            : null;
    try {
      old = new AddressCursor(stored == null ? Collections.emptyIterator() : stored.rows());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Whether the row at this address is still to be written. */
  public boolean awaits(long address) {
    return DataFragment.idOf(address) == fragment.id() && address >= nextAddress();
  }

  /** Gives a row that it {@link #awaits} the values at these ordinals of {@code values}. */
  public void put(long address, InternalRow values, int[] ordinals) {
    keepUpTo(address);
    write(values, ordinals);
  }

  public DataFragment finish() {
    keepUpTo(DataFragment.address(fragment.id(), fragment.storedRows()));
    return writer.finish().get(0);
  }

  @Override
  public void close() {
    try (writer) {
      if (stored != null) {
        stored.close();
      }
    }
  }

  private void keepUpTo(long address) {
    while (nextAddress() < address) {
      if (old.address() == nextAddress()) {
        write(old.row(), oldOrdinals);
      } else {
        writer.writePlaceholder();
        nextOffset++;
      }
    }
  }

  private void write(InternalRow values, int[] ordinals) {
    Arrays.fill(sources, values);
    writer.write(sources, ordinals);
    if (old.address() == nextAddress()) {
      old.advance();
    }
    nextOffset++;
  }

  private long nextAddress() {
    return DataFragment.address(fragment.id(), nextOffset);
  }
}
