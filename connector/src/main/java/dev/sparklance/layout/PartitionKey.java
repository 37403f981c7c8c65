package dev.sparklance.layout;

import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The values that name one partition, in Spark's internal form. */
public record PartitionKey(@Nullable Object[] values) implements Serializable {

  /** The key of every row in a table that has no partitioning. */
  public static final PartitionKey NONE = new PartitionKey(new Object[0]);

  public static PartitionKey of(InternalRow row, StructType type) {
    return new PartitionKey(
        IntStream.range(0, type.size())
            .<@Nullable Object>mapToObj(
                i ->
                    row.isNullAt(i)
                        ? null
                        : normalized(
                            InternalRow.copyValue(row.get(i, type.fields()[i].dataType()))))
            .toArray());
  }

  /** Spark takes a negative zero for zero, which adding zero makes it. */
  static Object normalized(Object value) {
    if (value instanceof Double number) {
      return number + 0.0;
    }
    return value instanceof Float number ? Float.valueOf(number + 0.0f) : value;
  }

  public static Comparator<PartitionKey> order(StructType type) {
    Comparator<InternalRow> rows =
        InterpretedOrdering.forSchema(
            Scala.seq(Arrays.stream(type.fields()).map(StructField::dataType).toList()));
    return Comparator.comparing(PartitionKey::toRow, rows);
  }

  public InternalRow toRow() {
    return new GenericInternalRow(values);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PartitionKey key && Arrays.deepEquals(values, key.values);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(values);
  }
}
