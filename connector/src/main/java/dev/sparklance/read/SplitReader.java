package dev.sparklance.read;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads one split, as one pass for each run of whole fragments or part of one. */
public final class SplitReader implements PartitionReader<ColumnarBatch> {
  private final ReadSpec spec;
  private final Deque<List<Split.Slice>> passes = new ArrayDeque<>();
  private final Deque<Supplier<Pass.Opened>> partsOfPass = new ArrayDeque<>();
  private Pass.@Nullable Opened open;
  private ColumnarBatch current = new ColumnarBatch(new ColumnVector[0]);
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
      while (reader.next()) {
        reader.get().rowIterator().forEachRemaining(visitor);
      }
    }
  }

  @Override
  public boolean next() {
    releaseBatch();
    for (Pass.Opened part = openPart(); part != null; part = openPart()) {
      if (!part.batches().next()) {
        close();
      } else if (part.batches().rows() > 0) {
        rowsRead += part.batches().rows();
        current = part.projection().present(part.batches());
        return true;
      }
    }
    return false;
  }

  @Override
  public ColumnarBatch get() {
    return current;
  }

  @Override
  public void close() {
    releaseBatch();
    Pass.Opened part = open;
    open = null;
    if (part != null) {
      part.batches().close();
    }
  }

  private Pass.@Nullable Opened openPart() {
    // With an order, any pass might hold the first rows.
    while (open == null
        && partsOfPass.isEmpty()
        && !passes.isEmpty()
        && (rowsRead < spec.limit() || !spec.order().isEmpty())) {
      partsOfPass.addAll(new Pass(spec, passes.remove()).plan());
    }
    if (open == null && !partsOfPass.isEmpty()) {
      open = partsOfPass.remove().get();
    }
    return open;
  }

  private void releaseBatch() {
    current.close();
    current = new ColumnarBatch(new ColumnVector[0]);
  }
}
