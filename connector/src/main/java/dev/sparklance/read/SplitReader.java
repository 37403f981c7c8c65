package dev.sparklance.read;

import dev.sparklance.engine.Batches;
import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.ScanRequest;
import dev.sparklance.option.Settings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads one split, as one pass of Lance's scanner for each run of whole fragments or cut one. */
public final class SplitReader implements PartitionReader<ColumnarBatch> {
  private final ReadSpec spec;
  private final Projection projection;
  private final Deque<List<Split.Slice>> passes = new ArrayDeque<>();
  private @Nullable Batches batches;
  private ColumnarBatch current = new ColumnarBatch(new ColumnVector[0]);
  private long rowsRead;

  public SplitReader(ReadSpec spec, Split split) {
    this.spec = spec;
    this.projection = new Projection(spec);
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
    while (batches != null || hasAnotherPass()) {
      Batches open =
          batches == null ? Batches.scan(spec.snapshot(), request(passes.remove())) : batches;
      batches = open;
      if (!open.next()) {
        close();
      } else if (open.rows() > 0) {
        rowsRead += open.rows();
        current = projection.present(open);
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
    Batches open = batches;
    batches = null;
    if (open != null) {
      open.close();
    }
  }

  private void releaseBatch() {
    current.close();
    current = new ColumnarBatch(new ColumnVector[0]);
  }

  /** With an order, any pass might hold the first rows. */
  private boolean hasAnotherPass() {
    return !passes.isEmpty() && (rowsRead < spec.limit() || !spec.order().isEmpty());
  }

  private ScanRequest request(List<Split.Slice> slices) {
    Optional<String> filter = Optional.ofNullable(spec.filter());
    long offset = 0;
    long limit = spec.limit();
    if (!slices.isEmpty() && !slices.get(0).whole()) {
      Split.Slice cut = slices.get(0);
      if (spec.isSelective()) {
        // An offset would count matches.
        long first = DataFragment.address(cut.fragment().id(), 0);
        String range =
            "_rowaddr >= " + (first + cut.from()) + " AND _rowaddr < " + (first + cut.to());
        filter = Optional.of(filter.map(sql -> sql + " AND " + range).orElse(range));
      } else {
        offset = cut.from();
        limit = Math.min(limit, cut.to() - cut.from());
      }
    }
    return new ScanRequest(
        projection.paths(),
        Optional.of(slices.stream().map(slice -> slice.fragment().id()).toList())
            .filter(ids -> !ids.isEmpty()),
        filter,
        spec.order(),
        offset,
        limit == ReadSpec.NO_LIMIT ? OptionalLong.empty() : OptionalLong.of(limit),
        new ScanRequest.Tuning(
            new BatchSizer(spec, projection.paths()).rows(slices),
            spec.options().get(Settings.USE_INDEX)));
  }
}
