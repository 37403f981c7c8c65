package dev.sparklance.scan.task;

import dev.sparklance.filter.FilterColumn;
import dev.sparklance.scan.plan.Measure;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Returns one row: the MIN, MAX and counts of a split's rows. */
final class MeasuresReader extends OneRowReader {

  private final ScanTask.Measures task;
  private final @Nullable Object[] values;

  MeasuresReader(ScanTask.Measures task) {
    super(task.measures().stream().map(Measure::type).toList());
    this.task = task;
    values = task.start().clone();
  }

  @Override
  InternalRow compute() {
    forEachBatch(
        task.spec(),
        task.split(),
        batch -> {
          for (int i = 0; i < values.length; i++) {
            Measure measure = task.measures().get(i);
            values[i] = measure.merge(values[i], measure(measure, batch));
          }
        });
    return new GenericInternalRow(values);
  }

  private @Nullable Object measure(Measure measure, ColumnarBatch batch) {
    FilterColumn column = measure.column();
    if (column == null) {
      return (long) batch.numRows();
    }
    int ordinal = task.spec().columns().fieldIndex(column.path().get(0));
    ColumnVector vector = batch.column(ordinal);
    IntStream present = IntStream.range(0, batch.numRows()).filter(row -> !vector.isNullAt(row));
    if (measure.kind() == Measure.Kind.COUNT) {
      return present.count();
    }
    Comparator<Object> order =
        measure.kind() == Measure.Kind.MIN ? column.order() : column.order().reversed();
    var getter = InternalRow.getAccessor(column.type(), false);
    return present
        .mapToObj(row -> getter.apply(batch.getRow(row), ordinal))
        .min(order)
        .map(InternalRow::copyValue)
        .orElse(null);
  }
}
