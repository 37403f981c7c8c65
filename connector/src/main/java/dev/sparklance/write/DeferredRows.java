package dev.sparklance.write;

import dev.sparklance.layout.PartitionKey;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.commons.io.function.Uncheck;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SortPrefixUtils;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Rows that wait, in memory or on disk, to come back partition by partition and in order. */
final class DeferredRows implements AutoCloseable {

  private final Map<PartitionKey, Integer> numbers = new HashMap<>();
  private final List<PartitionKey> keys = new ArrayList<>();
  private final InternalRow number =
      new SpecificInternalRow(new StructType().add("partition", DataTypes.IntegerType));
  private final JoinedRow numbered = new JoinedRow();
  private final int numberOrdinal;
  private final UnsafeProjection pack;
  private final UnsafeExternalRowSorter sorter;
  private long rows;
  private long bytes;

  /** {@code order} is bound to rows of this type. */
  DeferredRows(StructType type, boolean partitioned, List<Expression> order) {
    numberOrdinal = type.size();
    StructType withNumber = type.asNullable().add("partition", DataTypes.IntegerType, false);
    pack = UnsafeProjection.create(withNumber);
    List<Expression> values = new ArrayList<>(order);
    if (partitioned) {
      values.add(0, new BoundReference(numberOrdinal, DataTypes.IntegerType, false));
    }
    StructField first = DataTypes.createStructField("first", values.get(0).dataType(), true);
    StructType prefixed = new StructType().add(first);
    UnsafeExternalRowSorter.PrefixComputer prefixOfValue =
        SortPrefixUtils.createPrefixGenerator(prefixed);
    UnsafeProjection firstValue = UnsafeProjection.create(values.get(0));
    UnsafeExternalRowSorter.PrefixComputer prefix =
        new UnsafeExternalRowSorter.PrefixComputer() {
          @Override
          public Prefix computePrefix(InternalRow row) {
            return prefixOfValue.computePrefix(firstValue.apply(row));
          }
        };
    sorter =
        Uncheck.get(
            () ->
                UnsafeExternalRowSorter.create(
                    withNumber,
                    RowOrdering.create(
                        Scala.seq(values.stream().map(Trees::ascending).toList()),
                        Scala.seq(List.of())),
                    SortPrefixUtils.getPrefixComparator(prefixed),
                    prefix,
                    SparkEnv.get().memoryManager().pageSizeBytes(),
                    values.size() == 1 && SortPrefixUtils.canSortFullyWithPrefix(first)));
  }

  boolean holds(PartitionKey key) {
    return numbers.containsKey(key);
  }

  long rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  void add(PartitionKey key, InternalRow row) {
    number.setInt(
        0,
        numbers.computeIfAbsent(
            key,
            unused -> {
              keys.add(key);
              return keys.size() - 1;
            }));
    UnsafeRow packed = pack.apply(numbered.apply(row, number));
    Uncheck.accept(sorter::insertRow, packed);
    bytes += packed.getSizeInBytes();
    rows++;
  }

  /** Visits each row, which has one more column at its end, and is valid only during its visit. */
  void drain(BiConsumer<PartitionKey, InternalRow> visitor) {
    var sorted = Uncheck.get(sorter::sort);
    while (sorted.hasNext()) {
      InternalRow row = sorted.next();
      visitor.accept(keys.get(row.getInt(numberOrdinal)), row);
    }
  }

  @Override
  public void close() {
    sorter.cleanupResources();
  }
}
