package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.ScanRange;
import dev.sparklance.scan.plan.Split;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.Consumer;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads one split, range by range. */
public final class SplitReader implements PartitionReader<ColumnarBatch> {
  private final ReadSpec spec;
  private final Deque<ScanRange> ranges;
  private final PartReader parts;
  private final boolean namesFiles;
  private long rowsRead;

  public SplitReader(ReadSpec spec, Split split) {
    this.spec = spec;
    namesFiles = spec.options().get(Settings.INPUT_FILE_NAMES);
    ranges = new ArrayDeque<>(namesFiles ? InputFiles.apart(split.ranges()) : split.ranges());
    parts = new PartReader(spec.snapshot());
  }

  /** Reads just the live rows at some addresses, of a split that is one whole fragment. */
  public static SplitReader fetching(ReadSpec spec, Split fragment, long[] addresses) {
    SplitReader reader = new SplitReader(spec, fragment);
    AccessPathPlanner planner = new AccessPathPlanner(spec, reader.ranges.remove());
    reader.parts.add(planner.parts(new AccessPath.FetchById(RowRefs.at(addresses))));
    return reader;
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
    // With an order, any range might hold the first rows.
    long wanted = spec.order().isEmpty() ? spec.limit() - rowsRead : ReadSpec.NO_LIMIT;
    if (wanted == 0) {
      return false;
    }
    while (!parts.next()) {
      if (ranges.isEmpty()) {
        return false;
      }
      if (namesFiles) {
        InputFiles.announce(spec.snapshot(), ranges.element());
      }
      AccessPathPlanner planner = new AccessPathPlanner(spec, ranges.remove());
      parts.add(planner.parts(planner.choose()));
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
  public CustomTaskMetric[] currentMetricsValues() {
    return parts.metrics().ofTask();
  }

  @Override
  public void close() {
    if (namesFiles) {
      InputFileBlockHolder.unset();
    }
    parts.close();
  }
}
