package dev.sparklance.alter;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.RowRequirement;
import dev.sparklance.scan.task.AddressCursor;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.ColumnFile;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * One task of a {@link ColumnWrite}. Its arguments are those of each {@link ColumnFile}, and then
 * the columns of the rows that it gets, and what those must meet.
 */
record ColumnFileWriter(
    Snapshot snapshot,
    FileSpec files,
    StructType source,
    boolean keepsOthers,
    StructType rows,
    List<RowRequirement> required)
    implements Serializable {
  record Result(Map<Integer, DataFragment> files) implements Serializable {}

  /** {@code sorted} are rows of an address and values. */
  Result write(Iterator<InternalRow> sorted) {
    Map<Integer, DataFragment> fragments = snapshot.fragmentsById();
    Map<Integer, DataFragment> written = new HashMap<>();
    try {
      for (AddressCursor values = new AddressCursor(sorted);
          values.address() != AddressCursor.END; ) {
        DataFragment fragment =
            Objects.requireNonNull(fragments.get(DataFragment.idOf(values.address())));
        written.put(fragment.id(), writeFragment(fragment, values));
      }
    } catch (RuntimeException e) {
      TableDirectory.discard(files.table(), written.values());
      throw e;
    }
    return new Result(written);
  }

  private DataFragment writeFragment(DataFragment fragment, AddressCursor values) {
    int[] ordinals = IntStream.rangeClosed(1, source.size()).toArray();
    Consumer<InternalRow> check = RowRequirement.compile(required, files.table(), rows);
    long marker = DataFragment.address(fragment.id(), ColumnWrite.MARKER_OFFSET);
    try (ColumnFile file = new ColumnFile(snapshot, fragment, files, source, keepsOthers)) {
      for (; values.address() < marker; values.advance()) {
        if (!file.awaits(values.address())) {
          throw Refusal.invalidValue(
              files.table(),
              "two values are given for the row at _rowaddr %d. Keep one source row for each key."
                  .formatted(values.address()));
        }
        check.accept(values.row());
        file.put(values.address(), values.row(), ordinals);
      }
      if (values.address() == marker) {
        values.advance();
      }
      return file.finish();
    }
  }
}
