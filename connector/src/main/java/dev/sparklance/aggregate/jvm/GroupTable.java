package dev.sparklance.aggregate.jvm;

import dev.sparklance.engine.decode.Values;
import dev.sparklance.scan.decode.DecodedColumn;
import dev.sparklance.scan.decode.DecodingReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The groups of the decoded batches that it has been given. */
final class GroupTable {
  private final JvmAggregation aggregation;
  private final int[] keyColumns;
  private final List<KeyLevel> levels = new ArrayList<>();
  private final Map<Integer, StringKeys> strings = new HashMap<>();
  private final List<Accumulator> accumulators;
  private final int[] groups = new int[DecodingReader.BATCH_ROWS];
  private long[] rowCounts = {};
  private int size;

  GroupTable(JvmAggregation aggregation, StructType columns) {
    this.aggregation = aggregation;
    keyColumns =
        aggregation.keys().stream().mapToInt(key -> columns.fieldIndex(key.name())).toArray();
    for (int key = 0; key < keyColumns.length; key++) {
      levels.add(new KeyLevel());
      if (aggregation.keys().get(key).dataType() instanceof StringType) {
        strings.put(key, new StringKeys());
      }
    }
    accumulators =
        aggregation.measures().stream().map(measure -> new Accumulator(measure, columns)).toList();
  }

  /** False, with nothing added, for a batch of lance-core's or one whose numbers are too large. */
  boolean add(ColumnarBatch batch) {
    int rows = batch.numRows();
    Values[] columns = new Values[batch.numCols()];
    for (int i = 0; i < columns.length; i++) {
      if (!(batch.column(i) instanceof DecodedColumn decoded)) {
        return false;
      }
      columns[i] = decoded.values();
    }
    if (!accumulators.stream().allMatch(each -> each.prepare(columns, rows))) {
      return false;
    }
    Arrays.fill(groups, 0, rows, 0);
    size = 1;
    for (int key = 0; key < keyColumns.length; key++) {
      Values values = columns[keyColumns[key]];
      StringKeys numbering = strings.get(key);
      levels
          .get(key)
          .refine(
              groups,
              numbering == null ? values.numbers() : numbering.of(values, rows),
              values.nulls(),
              rows);
      size = levels.get(key).size();
    }
    rowCounts = size > rowCounts.length ? Arrays.copyOf(rowCounts, 2 * size) : rowCounts;
    for (int i = 0; i < rows; i++) {
      rowCounts[groups[i]]++;
    }
    accumulators.forEach(each -> each.add(columns, groups, rows, size));
    return true;
  }

  boolean isFull(long mostBytes) {
    // Each array may be twice as long as it must, and a key has a slot and a parent too.
    long groupBytes = 2L * Long.BYTES * (1 + 3L * levels.size() + 2L * accumulators.size());
    return size * groupBytes + strings.values().stream().mapToLong(StringKeys::bytes).sum()
            > mostBytes
        || accumulators.stream().anyMatch(Accumulator::isFull);
  }

  /** Each group's keys, followed by its measures. */
  Iterator<InternalRow> rows() {
    return IntStream.range(0, size).mapToObj(this::rowOf).iterator();
  }

  private InternalRow rowOf(int group) {
    @Nullable Object[] values = new Object[levels.size() + accumulators.size()];
    for (int key = levels.size() - 1, part = group;
        key >= 0;
        part = levels.get(key--).parentOf(part)) {
      KeyLevel level = levels.get(key);
      StringKeys numbering = strings.get(key);
      if (!level.isNull(part)) {
        values[key] =
            numbering == null
                ? JvmAggregation.valueOf(level.keyOf(part), aggregation.keys().get(key).dataType())
                : numbering.stringOf(level.keyOf(part));
      }
    }
    for (int i = 0; i < accumulators.size(); i++) {
      values[levels.size() + i] = accumulators.get(i).resultOf(group, rowCounts[group]);
    }
    return new GenericInternalRow(values);
  }
}
