package dev.sparklance.scan.join;

import dev.sparklance.filter.KeySet;
import dev.sparklance.scan.plan.CostModel;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The keys that some splits have in one column, repeats and all. */
final class KeyList implements Serializable {
  private static final long serialVersionUID = 1;

  private long[] keys = new long[16];
  private int count;
  private long rows;

  /** The strings behind the keys, for as long as they are few and short. */
  private @Nullable Set<UTF8String> strings = new HashSet<>();

  int size() {
    return count;
  }

  void add(ColumnVector column, int batchRows) {
    reserve(batchRows);
    boolean ofStrings = column.dataType() instanceof StringType;
    for (int row = 0; row < batchRows; row++) {
      if (!column.isNullAt(row)) {
        long key = KeySet.keyAt(column, row);
        rows++;
        if (count == 0 || keys[count - 1] != key) {
          keys[count++] = key;
        }
        if (ofStrings && strings != null) {
          remember(column.getUTF8String(row));
        }
      }
    }
  }

  void addAll(KeyList more) {
    reserve(more.count);
    System.arraycopy(more.keys, 0, keys, count, more.count);
    count += more.count;
    rows += more.rows;
    if (more.strings == null) {
      strings = null;
    } else {
      more.strings.forEach(this::remember);
    }
  }

  /** Drops the room that is to spare, which need not travel. */
  KeyList trimmed() {
    keys = Arrays.copyOf(keys, count);
    return this;
  }

  FoundKeys finish(DataType type, CostModel costs) {
    KeySet set = KeySet.of(trimmed().keys);
    List<Object> listed = null;
    if (set.size() <= costs.mostListedKeys()) {
      listed =
          !(type instanceof StringType)
              ? List.copyOf(Arrays.stream(keys).boxed().collect(Collectors.toSet()))
              : strings == null ? null : List.copyOf(strings);
    }
    return new FoundKeys(rows, KeyHandles.of(set), listed);
  }

  private void remember(UTF8String value) {
    if (strings != null && !strings.contains(value)) {
      strings.add(value.copy());
      strings =
          strings.size() > CostModel.MOST_UNINDEXED_KEYS
                  || value.numBytes() > CostModel.NARROW_ROW_BYTES
              ? null
              : strings;
    }
  }

  private void reserve(int more) {
    if (count + more > keys.length) {
      keys = Arrays.copyOf(keys, Math.max(count + more, 2 * count));
    }
  }
}
