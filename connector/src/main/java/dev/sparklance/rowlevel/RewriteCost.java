package dev.sparklance.rowlevel;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.schema.Ticks;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Chooses between the two ways to update some of a fragment's rows: to move them, with all their
 * columns, or to rewrite the assigned columns for all its rows. Costs count bytes copied.
 *
 * @param carried reads the columns that the statement does not assign
 */
record RewriteCost(ReadSpec assigned, ReadSpec carried) implements Serializable {
  /** Beside their bytes: to fetch a row, to copy a value in a scan, and to write a file. */
  private static final long FETCH = 256;

  private static final long VALUE = 32;
  private static final long FILE = 256 << 10;

  /** Rows that carry this much are worth a shuffle of their new values. */
  private static final long WIDE_ROW = 1 << 10;

  /** Whether the assigned columns can be rewritten, and may be. */
  boolean allowsColumns() {
    Snapshot snapshot = assigned.snapshot();
    TableSchema fields = fields();
    return !mode().equals("rows")
        && !carried.columns().isEmpty()
        && !fields.fields().isEmpty()
        && snapshot.capabilities().canMaintain()
        // A row whose partition changes must move.
        && fields.fields().stream().map(Field::getName).noneMatch(snapshot.layout()::partitionsBy)
        && Nesting.isPlain(fields)
        && fields.flatten().allMatch(RewriteCost::isCopiedExactly)
        && IndexEntry.followRewriteOf(snapshot, fields.flatten().map(Fields::id).toList());
  }

  boolean isWorthShuffling() {
    return isForced()
        || assigned.snapshot().fragments().stream()
            .max(Comparator.comparingLong(DataFragment::bytes))
            .filter(largest -> BatchSizer.estimateWidth(carried, largest) >= WIDE_ROW)
            .isPresent();
  }

  /** No fewer updated rows than this make columns cheaper. It reads nothing. */
  long leastRowsForColumns(DataFragment fragment) {
    return rowsForColumns(fragment, 0);
  }

  /** From this many updated rows on, columns are cheaper. */
  long rowsForColumns(DataFragment fragment) {
    return rowsForColumns(fragment, BatchSizer.sampleWidth(assigned, fragment));
  }

  /** The assigned columns. */
  TableSchema fields() {
    TableSchema all = assigned.snapshot().schema();
    return all.withFields(
        Arrays.stream(assigned.columns().fieldNames())
            .map(name -> all.find(List.of(name)).orElseThrow())
            .toList());
  }

  private long rowsForColumns(DataFragment fragment, long assignedWidth) {
    long columns =
        FILE + fragment.storedRows() * (assignedWidth + VALUE * assigned.columns().size());
    long row = FETCH + assignedWidth + BatchSizer.estimateWidth(carried, fragment);
    return isForced() ? 0 : columns / row;
  }

  private boolean isForced() {
    return mode().equals("columns");
  }

  private String mode() {
    return assigned.options().get(Settings.UPDATE_MODE);
  }

  /** The other rows' values pass through Spark's types, which must lose nothing of them. */
  private static boolean isCopiedExactly(Field field) {
    ArrowType type = field.getType();
    return !Fields.isJson(field)
        && ColumnNames.isAddressable(field.getName())
        && (!Ticks.isTemporal(type) || Ticks.isSameUnit(type, SparkTypes.PLAIN.type(field)));
  }
}
