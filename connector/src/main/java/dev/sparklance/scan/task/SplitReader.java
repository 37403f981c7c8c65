package dev.sparklance.scan.task;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads one split, as one pass for each run of whole fragments or part of one. */
public final class SplitReader implements PartitionReader<ColumnarBatch> {
  private final ReadSpec spec;
  private final Deque<List<Split.Slice>> passes = new ArrayDeque<>();
  private final PartReader parts = new PartReader();
  private long rowsRead;

  public SplitReader(ReadSpec spec, Split split) {
    this.spec = spec;
    for (Split.Slice slice : split.slices()) {
      if (passes.isEmpty() || !slice.whole() || !passes.getLast().get(0).whole()) {
        passes.add(new ArrayList<>());
      }
      passes.getLast().add(slice);
    }
    if (split.slices().isEmpty()) {
      passes.add(List.of());
    }
  }

  /** Visits each row of a split. A row is valid only during its visit. */
  public static void forEachRow(ReadSpec spec, Split split, Consumer<InternalRow> visitor) {
    try (SplitReader reader = new SplitReader(spec, split)) {
      reader.rows().forEachRemaining(visitor);
    }
  }

  /** The rows that are left. One is valid until {@code hasNext} is called again. */
  public Iterator<InternalRow> rows() {
    return new Iterator<>() {
      private Iterator<InternalRow> batch = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!batch.hasNext() && SplitReader.this.next()) {
          batch = get().rowIterator();
        }
        return batch.hasNext();
      }

      @Override
      public InternalRow next() {
        return batch.next();
      }
    };
  }

  @Override
  public boolean next() {
    // With an order, any pass might hold the first rows.
    long wanted = spec.order().isEmpty() ? spec.limit() - rowsRead : ReadSpec.NO_LIMIT;
    if (wanted == 0) {
      return false;
    }
    while (!parts.next()) {
      if (passes.isEmpty()) {
        return false;
      }
      parts.add(new AccessPathPlanner(spec, passes.remove()).plan());
    }
    get().setNumRows((int) Math.min(wanted, get().numRows()));
    rowsRead += get().numRows();
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return parts.get();
  }

  @Override
  public void close() {
    parts.close();
  }
}
