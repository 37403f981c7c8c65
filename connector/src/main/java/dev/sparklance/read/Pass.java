package dev.sparklance.read;

import dev.sparklance.engine.Batches;
import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.ScanRequest;
import dev.sparklance.option.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a run of whole fragments, or a part of one, in the cheapest of three ways. */
final class Pass {
  /** Fetching a row costs about as much as decoding this many in a scan. */
  private static final int FETCH_COST = 2_000;

  private static final int FEW_ROWS = 256;
  private static final int PROBE_BATCH_ROWS = 65_536;

  /** Beyond this width, Lance saves more by skipping rows than its filter costs. */
  private static final int NARROW_ROW_BYTES = 256;

  /** Batches, and the projection that presents them. */
  record Opened(Batches batches, Projection projection) {}

  private final ReadSpec spec;
  private final List<Split.Slice> slices;

  Pass(ReadSpec spec, List<Split.Slice> slices) {
    this.spec = spec;
    this.slices = slices;
  }

  /** What to open, one after the other. */
  List<Supplier<Opened>> plan() {
    Projection scanned = new Projection(spec);
    BatchSizer sizer = new BatchSizer(spec, scanned.paths());
    if (spec.filter() == null || !spec.order().isEmpty() || !scanned.isWorthFetching()) {
      return List.of(() -> scan(scanned, spec.filter(), sizer.rows(slices)));
    }
    // Lance decodes every narrow column of every row before it filters, so few rows are fetched.
    Optional<List<Long>> few = fewMatches();
    if (few.isPresent()) {
      return fetch(
          few.get(),
          few.get().size() <= BatchSizer.HARMLESS_ROWS
              ? sizer.rowsUnsampled(slices)
              : sizer.rows(slices));
    }
    boolean leftToSpark = spec.rechecked() && sizer.widestRow(slices) <= NARROW_ROW_BYTES;
    return List.of(() -> scan(scanned, leftToSpark ? null : spec.filter(), sizer.rows(slices)));
  }

  private Optional<List<Long>> fewMatches() {
    long most =
        Math.max(
            FEW_ROWS,
            slices.stream().mapToLong(slice -> slice.to() - slice.from()).sum() / FETCH_COST);
    List<Long> ids = new ArrayList<>();
    try (Batches matches =
        Batches.scan(
            spec.snapshot(),
            request(
                List.of(ColumnSource.ROW_ID),
                spec.filter(),
                Math.min(spec.limit(), most + 1),
                PROBE_BATCH_ROWS))) {
      while (matches.next()) {
        ids.addAll(matches.rowIds());
      }
    }
    return ids.size() <= most ? Optional.of(ids) : Optional.empty();
  }

  private List<Supplier<Opened>> fetch(List<Long> ids, int batchRows) {
    Projection fetched = new Projection(spec, false);
    List<Supplier<Opened>> parts = new ArrayList<>();
    for (int from = 0; from < ids.size(); from += batchRows) {
      List<Long> part = List.copyOf(ids.subList(from, Math.min(ids.size(), from + batchRows)));
      parts.add(() -> new Opened(Batches.take(spec.snapshot(), part, fetched.paths()), fetched));
    }
    return parts;
  }

  private Opened scan(Projection projection, @Nullable String filter, int batchRows) {
    return new Opened(
        Batches.scan(spec.snapshot(), request(projection.paths(), filter, spec.limit(), batchRows)),
        projection);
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
