package dev.sparklance.read;

import dev.sparklance.engine.Batches;
import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.ScanRequest;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Settings;
import dev.sparklance.read.vector.Columns;
import dev.sparklance.schema.Fields;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Reads a run of whole fragments, or a part of one, in the way that its filter makes cheapest. */
final class Pass {
  /** Fetching a row costs about as much as decoding this many in a scan. */
  private static final int FETCH_COST = 2_000;

  private static final int FEW_ROWS = 256;
  private static final int PROBE_BATCH_ROWS = 65_536;

  /** Beyond this width, Lance saves more by skipping rows than its filter costs. */
  private static final int NARROW_ROW_BYTES = 256;

  /** Above these shares of rows that pass, it pays to decode all rows, and to let Spark filter. */
  private static final double MANY_PASS = 0.015;

  private static final double MOST_PASS = 0.6;

  /** The first rows that pass a filter, and the address of the last of them. */
  private record Probe(long[] ids, long lastAddress) {}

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
      return scan(scanned, spec.filter(), sizer.rows(slices));
    }
    // Lance decodes every narrow column of every row before it filters, so few rows are fetched.
    long few =
        Math.max(
            FEW_ROWS,
            slices.stream().mapToLong(slice -> slice.to() - slice.from()).sum() / FETCH_COST);
    Probe probe = probe(spec.filter(), Math.min(spec.limit(), few + 1));
    if (probe.ids().length <= few) {
      return fetch(probe.ids(), sizer);
    }
    double share = (double) probe.ids().length / rowsUpTo(probe.lastAddress());
    String filter = spec.filter();
    if (share > MANY_PASS && sizer.widestRow(slices) <= NARROW_ROW_BYTES) {
      filter = spec.rechecked() && share > MOST_PASS ? null : filter + mentionOf(scanned.paths());
    }
    return scan(scanned, filter, sizer.rows(slices));
  }

  /**
   * Of a very wide table, each batch is fetched instead if there are fewer of them than columns.
   */
  private List<Part> scan(Projection scanned, @Nullable String filter, int batchRows) {
    Part whole = new ScanPart(scanned, filter, batchRows);
    long batches =
        1 + slices.stream().mapToLong(slice -> slice.to() - slice.from()).sum() / batchRows;
    boolean fetches =
        batches < scanned.paths().size()
            && spec.order().isEmpty()
            && spec.snapshot().format() != FileFormat.LEGACY
            && scanned.isWorthFetching()
            && Batches.isSlowToName(spec.snapshot(), scanned.paths());
    return fetches ? whole.remainder(0) : List.of(whole);
  }

  /** Nothing if more than a few rows pass the filter. */
  Optional<List<Part>> planIfFew() {
    long[] ids = probe(spec.filter(), Math.min(spec.limit(), FEW_ROWS + 1)).ids();
    return ids.length > FEW_ROWS
        ? Optional.empty()
        : Optional.of(fetch(ids, new BatchSizer(spec, new Projection(spec))));
  }

  private List<Part> fetch(long[] ids, BatchSizer sizer) {
    return FetchPart.of(
        spec,
        ids,
        ids.length <= BatchSizer.HARMLESS_ROWS ? sizer.rowsUnsampled(slices) : sizer.rows(slices));
  }

  /**
   * Terms that always hold. Lance would fetch strings and decimals match by match, at up to three
   * times the cost of scanning them, unless its filter names them.
   */
  private String mentionOf(List<List<String>> paths) {
    Snapshot snapshot = spec.snapshot();
    Set<Integer> indexed =
        snapshot.indexes().stream()
            .flatMap(index -> index.fieldIds().stream())
            .collect(Collectors.toSet());
    return paths.stream()
        .filter(
            path ->
                snapshot
                    .schema()
                    .find(path)
                    .filter(field -> isFetchedLate(field) && !indexed.contains(Fields.id(field)))
                    .isPresent())
        .map(path -> " AND (%s IS NULL OR %1$s IS NOT NULL)".formatted(ScanRequest.quote(path)))
        .collect(Collectors.joining());
  }

  private static boolean isFetchedLate(Field field) {
    ArrowType type = field.getType();
    return field.getDictionary() == null
        && !Fields.isJson(field)
        && (type instanceof ArrowType.Utf8
            || type instanceof ArrowType.Binary
            || type instanceof ArrowType.Decimal);
  }

  private long rowsUpTo(long address) {
    long rows = 1;
    for (Split.Slice slice : slices) {
      if (slice.fragment().id() == DataFragment.idOf(address)) {
        return Math.max(1, rows + (int) address - slice.from());
      }
      rows += slice.to() - slice.from();
    }
    return rows;
  }

  private Probe probe(@Nullable String filter, long limit) {
    LongStream.Builder ids = LongStream.builder();
    long last = 0;
    // An id is its row's address, unless ids are stable.
    List<String> address =
        spec.snapshot().hasStableRowIds() ? ColumnSource.ROW_ADDRESS : ColumnSource.ROW_ID;
    List<List<String>> columns = Stream.of(ColumnSource.ROW_ID, address).distinct().toList();
    try (Batches matches =
        Batches.scan(spec.snapshot(), request(columns, filter, limit, PROBE_BATCH_ROWS))) {
      while (matches.next()) {
        matches.rowIds().forEach(ids::add);
        if (matches.rows() > 0) {
          last = Columns.ofRowNumbers(matches.vector(address)).getLong(matches.rows() - 1);
        }
      }
    }
    return new Probe(ids.build().toArray(), last);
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
              Arrays.stream(probe(filter, spec.limit()).ids()).skip(delivered).toArray(),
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
