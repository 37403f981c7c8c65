package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.error.LanceException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads parts one after another. */
public final class PartReader implements AutoCloseable {
  private final Deque<Part> parts = new ArrayDeque<>();
  private @Nullable Batches batches;
  private ColumnarBatch current = new ColumnarBatch(new ColumnVector[0]);
  private long delivered;
  private final ReadMetrics metrics;

  PartReader(Snapshot snapshot) {
    metrics = new ReadMetrics(snapshot);
  }

  ReadMetrics metrics() {
    return metrics;
  }

  public void add(List<Part> more) {
    parts.addAll(more);
  }

  /** Moves to the next batch that has rows. */
  public boolean next() {
    while (!parts.isEmpty()) {
      Part part = parts.element();
      try {
        if (advance(part)) {
          return true;
        }
        endPart();
      } catch (LanceException e) {
        List<Part> smaller = new ArrayList<>(part.recoverFrom(e, delivered));
        endPart();
        Collections.reverse(smaller);
        smaller.forEach(parts::push);
      }
    }
    return false;
  }

  public ColumnarBatch get() {
    return current;
  }

  @Override
  public void close() {
    Batches open = batches;
    batches = null;
    if (open != null) {
      open.close();
    }
  }

  private boolean advance(Part part) {
    if (batches == null) {
      part.paths().forEach(metrics::count);
    }
    Batches open = batches == null ? part.open() : batches;
    batches = open;
    while (open.next()) {
      if (open.rows() > 0) {
        current = part.present(open);
        delivered += current.numRows();
        if (current.numRows() > 0) {
          return true;
        }
      }
    }
    return false;
  }

  private void endPart() {
    parts.remove();
    delivered = 0;
    close();
  }
}
