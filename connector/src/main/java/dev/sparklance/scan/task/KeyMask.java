package dev.sparklance.scan.task;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.KeySet;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.vector.SelectedColumn;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Leaves out of lance-core's batches the rows that cannot match a join's keys. */
final class KeyMask {
  private KeyMask() {}

  static ColumnarBatch apply(ReadSpec spec, ColumnarBatch batch) {
    if (spec.joinKeys().keepsAll()) {
      return batch;
    }
    int[] rows = IntStream.range(0, batch.numRows()).toArray();
    int count = rows.length;
    for (Filter part : spec.joinKeys().conjuncts()) {
      Filter.Among test = (Filter.Among) part;
      int column = ArrayUtils.indexOf(spec.columns().fieldNames(), test.column().path().get(0));
      // The join drops what is left.
      count = column < 0 ? count : keep(batch.column(column), test.keys().get(), rows, count);
    }
    return count == rows.length ? batch : SelectedColumn.select(batch, rows, count);
  }

  private static int keep(ColumnVector column, KeySet keys, int[] rows, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      kept += !column.isNullAt(row) && keys.mayContain(KeySet.keyAt(column, row)) ? 1 : 0;
    }
    return kept;
  }
}
