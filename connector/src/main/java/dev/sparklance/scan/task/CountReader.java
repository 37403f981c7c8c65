package dev.sparklance.scan.task;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;

/** Returns one row: the number of rows in a split. That of a whole table takes no read. */
final class CountReader extends OneRowReader {

  private final ReadSpec spec;
  private final Split split;
  private long count;

  CountReader(ReadSpec spec, Split split) {
    super(List.of(DataTypes.LongType));
    this.spec = spec;
    this.split = split;
  }

  @Override
  InternalRow compute() {
    ReadPath.COUNT.log(spec.snapshot());
    if (split.equals(Split.WHOLE_TABLE) && spec.filter().keepsAll()) {
      count = spec.snapshot().countRows();
    } else {
      forEachBatch(spec, split, batch -> count += batch.numRows());
    }
    return new GenericInternalRow(new Object[] {count});
  }
}
