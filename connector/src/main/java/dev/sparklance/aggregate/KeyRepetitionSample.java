package dev.sparklance.aggregate;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Tells, from a column's first rows, whether Lance would get far fewer groups than rows from it.
 */
public final class KeyRepetitionSample {
  private static final int SAMPLED_ROWS = 8_192;

  private final Set<@Nullable Object> seen = new HashSet<>();
  private @Nullable Object last;
  private long rows;
  private long runs;

  private KeyRepetitionSample() {}

  /** {@code distinct} reads one column, of values that are equal if their objects are. */
  public static boolean areCommon(PartialAggregation distinct) {
    ReadSpec column = distinct.spec();
    ReadSpec unfiltered = ReadSpec.of(column.snapshot(), column.columns(), column.options());
    DataType type = column.columns().fields()[0].dataType();
    KeyRepetitionSample sample = new KeyRepetitionSample();
    for (Split split : new ScanPlanner(unfiltered).planWindow(0, SAMPLED_ROWS)) {
      SplitReader.forEachRow(
          unfiltered, split, row -> sample.add(InternalRow.copyValue(row.get(0, type))));
    }
    return sample.halve(distinct.rowsAtOnce());
  }

  private void add(@Nullable Object value) {
    runs += rows++ == 0 || !Objects.equals(value, last) ? 1 : 0;
    last = value;
    seen.add(value);
  }

  /** Among n draws from d values, about n * n / 2d repeat an earlier one. */
  private boolean halve(long groupedRows) {
    return 2 * runs <= rows || runs * runs < groupedRows * (runs - seen.size());
  }
}
