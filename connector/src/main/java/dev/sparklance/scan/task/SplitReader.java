package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.decode.DecodingReader;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.ScanRange;
import dev.sparklance.scan.plan.Split;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads one split, range by range. */
public final class SplitReader implements PartitionReader<ColumnarBatch> {
  private final ReadSpec spec;
  private final Deque<ScanRange> ranges;
  private final PartReader parts;
  private final Optional<DecodingReader> decoder;
  private final boolean namesFiles;
  private ColumnarBatch current = new ColumnarBatch(new ColumnVector[0]);
  private long rowsRead;

  public SplitReader(ReadSpec spec, Split split) {
    this.spec = spec;
    namesFiles = spec.options().get(Settings.INPUT_FILE_NAMES);
    ranges = new ArrayDeque<>(namesFiles ? InputFiles.apart(split.ranges()) : split.ranges());
    parts = new PartReader(spec.snapshot());
    decoder = DecodingReader.of(spec);
  }

  /** Reads just the live rows at some addresses, of a split that is one whole fragment. */
  public static SplitReader fetching(ReadSpec spec, Split fragment, long[] addresses) {
    SplitReader reader = new SplitReader(spec, fragment);
    ScanRange range = reader.ranges.remove();
    if (!reader.decode(
        range.slices().get(0),
        RoaringBitmap.bitmapOf(
            Arrays.stream(addresses).mapToInt(address -> (int) address).toArray()))) {
      reader.parts.add(
          new AccessPathPlanner(spec, range)
              .parts(new AccessPath.FetchById(RowRefs.at(addresses))));
    }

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
    while (!advance()) {
      if (ranges.isEmpty()) {
        return false;
      }
      if (namesFiles) {
        InputFiles.announce(spec.snapshot(), ranges.element());
      }
      start(ranges.remove());
    }
    current.setNumRows((int) Math.min(wanted, current.numRows()));
    rowsRead += current.numRows();
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return current;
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
    decoder.ifPresent(DecodingReader::close);
    parts.close();
  }

  private boolean advance() {
    Optional<ColumnarBatch> batch = decoder.flatMap(DecodingReader::next);
    while (batch.isEmpty() && parts.next()) {
      batch = Optional.of(KeyMask.apply(spec, parts.get())).filter(rows -> rows.numRows() > 0);
    }
    batch.ifPresent(rows -> current = rows);
    return batch.isPresent();
  }

  /**
   * The decoder takes a range's first slice, or else lance-core takes all up to one that the
   * decoder can.
   */
  private void start(ScanRange range) {
    List<FragmentSlice> slices = range.slices();
    boolean decodes = !slices.isEmpty() && decode(slices.get(0), null);
    int taken = Math.min(1, slices.size());
    while (!decodes && taken < slices.size() && !canDecode(slices.get(taken))) {
      taken++;
    }
    if (taken < slices.size()) {
      ranges.push(new ScanRange.Fragments(slices.subList(taken, slices.size())));
    }
    if (!decodes) {
      AccessPathPlanner planner =
          new AccessPathPlanner(
              spec,
              taken == slices.size() ? range : new ScanRange.Fragments(slices.subList(0, taken)));
      parts.add(planner.parts(planner.choose()));
    }
  }

  private boolean canDecode(FragmentSlice slice) {
    return decoder.isPresent() && decoder.get().canRead(slice);
  }

  private boolean decode(FragmentSlice slice, @Nullable RoaringBitmap offsets) {
    boolean started = decoder.isPresent() && decoder.get().start(slice, offsets);
    if (started) {
      parts.metrics().count(ReadPath.DECODE);
    }
    return started;
  }
}
