package dev.sparklance.read;

import dev.sparklance.engine.Batches;
import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.ScanRequest;
import dev.sparklance.option.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads a run of whole fragments, or a part of one, in the cheapest of three ways. */
final class Pass {
  /** Fetching a row costs about as much as decoding this many in a scan. */
  private static final int FETCH_COST = 2_000;

  private static final int FEW_ROWS = 256;
  private static final int PROBE_BATCH_ROWS = 65_536;

  /** Beyond this width, Lance saves more by skipping rows than its filter costs. */
  private static final int NARROW_ROW_BYTES = 256;

  private final ReadSpec spec;
  private final List<Split.Slice> slices;

  Pass(ReadSpec spec, List<Split.Slice> slices) {
    this.spec = spec;
    this.slices = slices;
  }

  List<Part> plan() {
    Projection scanned = new Projection(spec);
    BatchSizer sizer = new BatchSizer(spec, scanned);
    if (spec.filter() == null || !spec.order().isEmpty() || !scanned.isWorthFetching()) {
      return List.of(new ScanPart(scanned, spec.filter(), sizer.rows(slices)));
    }
    // Lance decodes every narrow column of every row before it filters, so few rows are fetched.
    long few =
        Math.max(
            FEW_ROWS,
            slices.stream().mapToLong(slice -> slice.to() - slice.from()).sum() / FETCH_COST);
    long[] ids = rowIds(spec.filter(), Math.min(spec.limit(), few + 1));
    if (ids.length <= few) {
      return FetchPart.of(
          spec,
          ids,
          ids.length <= BatchSizer.HARMLESS_ROWS
              ? sizer.rowsUnsampled(slices)
              : sizer.rows(slices));
    }
    boolean leftToSpark = spec.rechecked() && sizer.widestRow(slices) <= NARROW_ROW_BYTES;
    return List.of(new ScanPart(scanned, leftToSpark ? null : spec.filter(), sizer.rows(slices)));
  }

  private long[] rowIds(@Nullable String filter, long limit) {
    LongStream.Builder ids = LongStream.builder();
    try (Batches matches =
        Batches.scan(
            spec.snapshot(),
            request(List.of(ColumnSource.ROW_ID), filter, limit, PROBE_BATCH_ROWS))) {
      while (matches.next()) {
        matches.rowIds().forEach(ids::add);
      }
    }
    return ids.build().toArray();
  }

  private final class ScanPart implements Part {
    private final Projection projection;
    private final @Nullable String filter;
    private final int batchRows;

    ScanPart(Projection projection, @Nullable String filter, int batchRows) {
      this.projection = projection;
      this.filter = filter;
      this.batchRows = batchRows;
    }

    @Override
    public Batches open() {
      return Batches.scan(
          spec.snapshot(), request(projection.paths(), filter, spec.limit(), batchRows));
    }

    @Override
    public Projection projection() {
      return projection;
    }

    @Override
    public List<Part> remainder(long delivered) {
      return projection.isWorthFetching()
          ? FetchPart.of(
              spec,
              Arrays.stream(rowIds(filter, spec.limit())).skip(delivered).toArray(),
              batchRows)
          : List.of();
    }
  }

  private ScanRequest request(
      List<List<String>> paths, @Nullable String condition, long wanted, int batchRows) {
    Optional<String> filter = Optional.ofNullable(condition);
    long offset = 0;
    long limit = wanted;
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
        paths,
        Optional.of(slices.stream().map(slice -> slice.fragment().id()).toList())
            .filter(ids -> !ids.isEmpty()),
        filter,
        spec.order(),
        offset,
        limit == ReadSpec.NO_LIMIT ? OptionalLong.empty() : OptionalLong.of(limit),
        new ScanRequest.Tuning(batchRows, spec.options().get(Settings.USE_INDEX)));
  }
}
