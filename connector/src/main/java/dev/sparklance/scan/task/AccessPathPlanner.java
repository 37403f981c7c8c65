package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.ColumnNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Reads a run of whole fragments, or a part of one, in the access that its filter makes cheapest.
 */
public final class AccessPathPlanner {
  /** Fetching a row costs about as much as decoding this many in a scan. */
  private static final int FETCH_COST = 2_000;

  private static final int FEW_ROWS = 256;

  /** Beyond this width, Lance saves more by skipping rows than its filter costs. */
  private static final int NARROW_ROW_BYTES = 256;

  /** Above these shares of rows that pass, it pays to decode all rows, and to let Spark filter. */
  private static final double MANY_PASS = 0.04;

  private static final double MOST_PASS = 0.6;

  /** The ids of the rows to fetch if they are few, or else the filter to scan with. */
  record AccessPath(Optional<long[]> few, @Nullable String filter) {}

  private final ReadSpec spec;
  private final List<Split.Slice> slices;
  private final SliceScanner scanner;
  private final Projection projection;
  private final BatchSizer sizer;

  public AccessPathPlanner(ReadSpec spec, List<Split.Slice> slices) {
    this.spec = spec;
    this.slices = slices;
    scanner = new SliceScanner(spec, slices);
    projection = new Projection(spec);
    sizer = new BatchSizer(spec, projection);
  }

  List<Part> plan() {
    return plan(choose());
  }

  List<Part> plan(AccessPath access) {
    return access.few().map(this::fetch).orElseGet(() -> scan(access.filter()));
  }

  AccessPath choose() {
    String filter = spec.filter();
    if (filter == null || !spec.order().isEmpty() || !isWorthProbing()) {
      return new AccessPath(Optional.empty(), filter);
    }
    // Lance decodes every narrow column of every row before it filters, so few rows are fetched.
    long few = Math.max(FEW_ROWS, scanner.rows() / FETCH_COST);
    SliceScanner.Probe probe = scanner.probe(filter, Math.min(spec.limit(), few + 1));
    if (probe.ids().length <= few) {
      return new AccessPath(Optional.of(probe.ids()), null);
    }
    if (probe.share() > MANY_PASS && hasOnlyNarrowRows()) {
      if (spec.rechecked() && probe.share() > MOST_PASS) {
        ReadPath.FILTER_LEFT_TO_SPARK.log(spec.snapshot());
        return new AccessPath(Optional.empty(), null);
      }
      filter += SplitStructs.among(spec, projection.paths()) ? "" : mentionOfColumns();
    }
    return new AccessPath(Optional.empty(), filter);
  }

  /** Nothing if more than a few rows pass the filter. */
  public Optional<List<Part>> planIfFew() {
    long[] ids = scanner.probe(spec.filter(), Math.min(spec.limit(), FEW_ROWS + 1)).ids();
    return ids.length > FEW_ROWS ? Optional.empty() : Optional.of(fetch(ids));
  }

  Batches aggregate(AccessPath access, Substrait.Plan plan) {
    return scanner.aggregate(projection, access.filter(), sizer.rows(slices), plan);
  }

  /** From an object store, a scan would download the filter's columns a second time. */
  private boolean isWorthProbing() {
    if (spec.snapshot().table().location().isLocal() || !projection.isWorthFetching()) {
      return projection.isWorthFetching();
    }
    long saved = 0;
    for (List<String> path : projection.paths()) {
      OptionalLong width =
          spec.snapshot().schema().find(path).map(Widths::fixed).orElse(OptionalLong.of(0));
      if (width.isEmpty()) {
        return true;
      }
      saved += spec.tests(path) ? -width.getAsLong() : width.getAsLong();
    }
    return saved > 0;
  }

  private boolean hasOnlyNarrowRows() {
    List<Split.Slice> whole = Split.Slice.widened(slices);
    int batchRows = sizer.rows(slices);
    return sizer.widestRow(slices) <= NARROW_ROW_BYTES
        && new WideRows(spec, projection.paths()).batchRows(whole, batchRows) == batchRows;
  }

  private List<Part> scan(@Nullable String filter) {
    int batchRows = sizer.rows(slices);
    if (projection.isWorthFetching()
        && new PageClashes(spec.snapshot(), projection.paths()).occurIn(slices)) {
      return scanner.scan(projection, filter, batchRows).remainder(0);
    }
    List<Part> parts = new ArrayList<>();
    for (List<Split.Slice> some : scans(batchRows)) {
      Part scan =
          (some.equals(slices) ? scanner : new SliceScanner(spec, some))
              .scan(projection, filter, batchRows);
      parts.addAll(fetchesEachBatch(some, filter, batchRows) ? scan.remainder(0) : List.of(scan));
    }
    return parts;
  }

  /** Each scan of a part would decode again the columns that are tested, and rows not skipped. */
  private List<List<Split.Slice>> scans(int batchRows) {
    boolean canCut =
        spec.isSelective()
            ? spec.snapshot().capabilities().canFilter()
            : spec.snapshot().capabilities().canSkipRows(projection.paths());
    List<List<String>> late =
        projection.paths().stream().filter(path -> !spec.tests(path)).toList();
    return canCut ? new WideRows(spec, late).scans(slices, batchRows) : List.of(slices);
  }

  /** Of a very wide table, fetching wins if there are fewer batches than columns. */
  private boolean fetchesEachBatch(List<Split.Slice> some, @Nullable String filter, int batchRows) {
    if (!spec.snapshot().capabilities().canReadParts() || !projection.isWorthFetching()) {
      return false;
    }
    boolean selects =
        filter != null
            || !spec.order().isEmpty()
            || (spec.isSelective() && !some.stream().allMatch(Split.Slice::whole));
    return (selects && SplitStructs.among(spec, projection.paths()))
        || (1 + scanner.rows() / batchRows < projection.paths().size()
            && spec.order().isEmpty()
            && Batches.isSlowToName(spec.snapshot(), projection.paths()));
  }

  private List<Part> fetch(long[] ids) {
    return FetchPart.of(
        spec,
        ids,
        ids.length <= BatchSizer.HARMLESS_ROWS ? sizer.rowsUnsampled(slices) : sizer.rows(slices));
  }

  /**
   * Terms that always hold. Lance would fetch strings and decimals match by match, at up to three
   * times the cost of scanning them, unless its filter names them.
   */
  private String mentionOfColumns() {
    Snapshot snapshot = spec.snapshot();
    Set<Integer> indexed =
        snapshot.indexes().stream()
            .flatMap(index -> index.fieldIds().stream())
            .collect(Collectors.toSet());
    return projection.paths().stream()
        .filter(
            path ->
                snapshot
                    .schema()
                    .find(path)
                    .filter(field -> isFetchedLate(field) && !indexed.contains(Fields.id(field)))
                    .isPresent())
        .map(path -> " AND (%s IS NULL OR %1$s IS NOT NULL)".formatted(ColumnNames.quote(path)))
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
}
