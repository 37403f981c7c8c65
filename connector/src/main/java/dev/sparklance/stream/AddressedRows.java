package dev.sparklance.stream;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.spark.Scala;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.Reshaping;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Steps through the rows of a split, each with its offset in its fragment. */
final class AddressedRows implements AutoCloseable {
  /** To fetch one row by its address takes about as long as to scan this many. */
  private static final int ROWS_PER_FETCH = 100;

  /** So few are fetched from any fragment, since its rows may be very wide. */
  private static final int FEW_ROWS = 1_000;

  private final SplitReader reader;
  private final Iterator<InternalRow> rows;
  private final @Nullable RoaringBitmap only;
  private final int addressColumn;
  private final UnsafeProjection values;
  private InternalRow row = InternalRow.empty();

  AddressedRows(VersionView view, Split split) {
    this(view, split, null);
  }

  /** {@code only} are the offsets wanted, of a split that is one whole fragment. */
  AddressedRows(VersionView view, Split split, @Nullable RoaringBitmap only) {
    StructType columns = view.stored().add(ColumnNames.ROW_ADDRESS, DataTypes.LongType, false);

    Reshaping reshaping = view.reshaping();
    this.values =
        reshaping == null
            ? UnsafeProjection.create(view.stored())
            : UnsafeProjection.create(Scala.seq(reshaping.columns()));
    this.only = only;
    this.addressColumn = view.stored().size();
    ReadSpec spec = ReadSpec.of(view.snapshot(), columns, view.options());
    this.reader =
        only != null && isFew(only, view, split)
            ? SplitReader.fetching(spec, split, addresses(only, split))
            : new SplitReader(spec, split);

    this.rows = reader.rows();
  }

  private static boolean isFew(RoaringBitmap offsets, VersionView view, Split fragment) {
    return view.snapshot().capabilities().canReadParts()
        && !view.stored().isEmpty()
        && offsets.getLongCardinality()
            <= Math.max(
                FEW_ROWS, fragment.slices().get(0).fragment().storedRows() / ROWS_PER_FETCH);
  }

  private static long[] addresses(RoaringBitmap offsets, Split fragment) {
    int id = fragment.slices().get(0).fragment().id();
    return offsets.stream()
        .mapToLong(offset -> DataFragment.address(id, Integer.toUnsignedLong(offset)))
        .toArray();
  }

  boolean next() {
    while (rows.hasNext()) {
      row = rows.next();
      if (only == null || only.contains(offset())) {
        return true;
      }
    }
    return false;
  }

  long address() {
    return row.getLong(addressColumn);
  }

  int offset() {
    return (int) address();
  }

  /** The row in the view's columns, valid until the next step. Equal bytes are equal values. */
  UnsafeRow bytes() {
    return values.apply(row);
  }

  @Override
  public void close() {
    reader.close();
  }
}
