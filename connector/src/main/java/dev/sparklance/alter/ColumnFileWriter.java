package dev.sparklance.alter;

import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.FileSpec;
import dev.sparklance.engine.ScanRequest;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.read.ReadSpec;
import dev.sparklance.read.Split;
import dev.sparklance.read.SplitReader;
import dev.sparklance.write.RowWriter;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * One task of a {@link ColumnWrite}. A file has a row for each that its fragment stores, deleted
 * ones included, since columns are matched by position.
 *
 * @param source the types of the values, under the names of their columns
 * @param keepsOthers whether a row without a new value keeps the one that it has
 */
record ColumnFileWriter(Snapshot snapshot, FileSpec files, StructType source, boolean keepsOthers)
    implements Serializable {
  record Result(Map<Integer, DataFragment> files) implements Serializable {}

  /** Rows of an address and values, sorted by address, of which only the current one is valid. */
  private static final class Cursor {
    private final Iterator<InternalRow> rows;
    private InternalRow row = InternalRow.empty();
    private long address;

    Cursor(Iterator<InternalRow> rows) {
      this.rows = rows;
      advance();
    }

    void advance() {
      boolean more = rows.hasNext();
      row = more ? rows.next() : InternalRow.empty();
      address = more ? row.getLong(0) : Long.MAX_VALUE;
    }
  }

  Result write(Iterator<InternalRow> sorted) {
    Map<Integer, DataFragment> fragments = snapshot.fragmentsById();
    Map<Integer, DataFragment> written = new HashMap<>();
    try {
      for (Cursor values = new Cursor(sorted); values.address != Long.MAX_VALUE; ) {
        DataFragment fragment =
            Objects.requireNonNull(fragments.get(DataFragment.idOf(values.address)));
        written.put(fragment.id(), writeFragment(fragment, values));
      }
    } catch (RuntimeException e) {
      TableDirectory.discard(files.table(), written.values());
      throw e;
    }
    return new Result(written);
  }

  private DataFragment writeFragment(DataFragment fragment, Cursor values) {
    StructType oldColumns =
        new StructType().add(ScanRequest.ROW_ADDRESS, DataTypes.LongType).merge(source, true);
    int[] ordinals = IntStream.rangeClosed(1, source.size()).toArray();
    InternalRow[] from = new InternalRow[ordinals.length];
    try (RowWriter writer = RowWriter.ofOneFile(files, source);
        SplitReader stored =
            keepsOthers
                ? new SplitReader(
                    ReadSpec.of(snapshot, oldColumns, files.options()), Split.of(fragment))
                : null) {
      Cursor old = new Cursor(stored == null ? Collections.emptyIterator() : stored.rows());
      for (long offset = 0; offset < fragment.storedRows(); offset++) {
        long address = DataFragment.address(fragment.id(), offset);
        if (values.address == address || old.address == address) {
          Arrays.fill(from, values.address == address ? values.row : old.row);
          writer.write(from, ordinals);
        } else {
          writer.writePlaceholder();
        }
        pass(old, address);
        pass(values, address);
      }
      pass(values, DataFragment.address(fragment.id(), ColumnWrite.MARKER_OFFSET));
      return writer.finish().get(0);
    }
  }

  private void pass(Cursor cursor, long address) {
    if (cursor.address == address) {
      cursor.advance();
      if (cursor.address == address) {
        throw files
            .table()
            .refusal(
                "two values are given for the row at _rowaddr %d. Keep one source row for each key."
                    .formatted(address));
      }
    }
  }
}
