package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.AddressCursor;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows that got other values when some of a fragment's columns were rewritten. */
final class RewrittenRows {
  private RewrittenRows() {}

  /** The offsets of the rows that both versions have, and that differ. The schemas must agree. */
  static RoaringBitmap between(Snapshot before, Snapshot after, int fragmentId, Options options) {
    DataFragment was = before.metadata().fragment(fragmentId);
    DataFragment is = after.metadata().fragment(fragmentId);
    TableSchema rewritten =
        after
            .schema()
            .withFields(
                after.schema().fields().stream()
                    .filter(column -> !was.hasSameValues(column, is))
                    .toList());
    if (rewritten.flatten().anyMatch(Fields::isBlob)) {
      return RoaringBitmap.bitmapOfRange(0, is.storedRows());
    }
    StructType columns = AddressCursor.addressed(SparkTypes.VERBATIM.schema(rewritten));
    UnsafeProjection oldBytes = UnsafeProjection.create(columns);
    UnsafeProjection newBytes = UnsafeProjection.create(columns);
    RoaringBitmap offsets = new RoaringBitmap();
    try (SplitReader stored =
        new SplitReader(ReadSpec.of(before, columns, options), Split.of(was))) {
      AddressCursor old = new AddressCursor(stored.rows());
      SplitReader.forEachRow(
          ReadSpec.of(after, columns, options),
          Split.of(is),
          row -> {
            while (old.address() < row.getLong(0)) {
              old.advance();
            }
            if (old.address() != row.getLong(0)
                || !oldBytes.apply(old.row()).equals(newBytes.apply(row))) {
              offsets.add((int) row.getLong(0));
            }
          });
    }
    return offsets;
  }
}
