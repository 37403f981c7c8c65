package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.engine.workaround.EarlyColumns;
import dev.sparklance.engine.workaround.PageClashes;
import dev.sparklance.engine.workaround.SplitStructs;
import dev.sparklance.filter.Filter;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.ScanRange;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.TableCapabilities;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Chooses the cheapest way to read one range, and turns it into the calls to make of Lance. */
final class AccessPathPlanner {
  private final ReadSpec spec;
  private final ScanRange range;
  private final RangeScanner scanner;
  private final Projection projection;
  private final BatchSizer sizer;

  AccessPathPlanner(ReadSpec spec, ScanRange range) {
    this.spec = spec;
    this.range = range;
    scanner = new RangeScanner(spec, range);
    projection = new Projection(spec);
    sizer = new BatchSizer(spec, projection);
  }

  /** Tries the filter first. Lance decodes every narrow column of every row before it filters. */
  AccessPath choose() {
    Filter filter = spec.filter();
    if (filter.keepsAll() || !spec.order().isEmpty() || !isWorthProbing()) {
      return new AccessPath.Scan(filter);
    }
    long few = Math.max(spec.costs().fewRows(), range.rows() / CostModel.ROWS_PER_FETCH);
    RangeScanner.Probe probe = scanner.probe(filter, Math.min(spec.limit(), few + 1));
    if (probe.rows().size() <= few) {
      return new AccessPath.FetchById(probe.rows());
    } else if (probe.share() <= CostModel.MANY_PASS || !hasOnlyNarrowRows()) {
      return new AccessPath.Scan(filter);
    } else if (spec.filterIsOptional() && probe.share() > CostModel.MOST_PASS) {
      return new AccessPath.Scan(Filter.all());
    }
    return new AccessPath.Scan(
        splitsStructs()
            ? filter
            : filter.and(EarlyColumns.naming(spec.snapshot(), projection.paths())));
  }

  /** Nothing if more than a few rows pass the filter. */
  Optional<AccessPath> fetchIfFew() {
    long few = spec.costs().fewRows();
    RowRefs rows = scanner.probe(spec.filter(), Math.min(spec.limit(), few + 1)).rows();
    return rows.size() > few ? Optional.empty() : Optional.of(new AccessPath.FetchById(rows));
  }

  List<Part> parts(AccessPath path) {
    return path instanceof AccessPath.FetchById fetch
        ? fetch(fetch.rows())
        : scan(((AccessPath.Scan) path).filter());
  }

  Batches aggregate(AccessPath.Scan path, Substrait.Plan plan) {
    return scanner.aggregate(projection, path.filter(), sizer.rows(range.slices()), plan);
  }

  /** From an object store, a scan would download the filter's columns a second time. */
  private boolean isWorthProbing() {
    if (spec.snapshot().table().location().isLocal() || !projection.isWorthFetching()) {
      return projection.isWorthFetching();
    }
    var tested = spec.tested();
    long saved = 0;
    for (List<String> path : projection.paths()) {
      OptionalLong width =
          spec.snapshot().schema().find(path).map(Widths::fixed).orElse(OptionalLong.of(0));
      if (width.isEmpty()) {
        return true;
      }
      saved += tested.test(path) ? -width.getAsLong() : width.getAsLong();
    }
    return saved * range.rows() > spec.costs().storeDelayBytes();
  }

  private boolean hasOnlyNarrowRows() {
    int batchRows = sizer.rows(range.slices());
    return sizer.widestRow(range.slices()) <= CostModel.NARROW_ROW_BYTES
        && new WideRows(spec, projection.paths())
                .batchRows(FragmentSlice.widened(range.slices()), batchRows)
            == batchRows;
  }

  private List<Part> scan(Filter filter) {
    int batchRows = sizer.rows(range.slices());
    if (projection.isWorthFetching()
        && new PageClashes(spec.snapshot(), projection.paths())
            .occurIn(range.slices().stream().map(slice -> slice.fragment().id()))) {
      return scanner.scan(projection, filter, batchRows).remainder(0);
    }
    List<Part> parts = new ArrayList<>();
    for (ScanRange some : aroundWideRows(batchRows)) {
      Part scan =
          (some.equals(range) ? scanner : new RangeScanner(spec, some))
              .scan(projection, filter, batchRows);
      parts.addAll(fetchesEachBatch(some, filter, batchRows) ? scan.remainder(0) : List.of(scan));
    }
    return parts;
  }

  /** The tested columns do not count, as each scan of a part would decode all of them again. */
  private List<ScanRange> aroundWideRows(int batchRows) {
    TableCapabilities table = spec.snapshot().capabilities();
    boolean canCut =
        table.canReadParts()
            && (spec.isSelective() ? table.canFilter() : table.canSkipRows(projection.paths()));
    return canCut
        ? new WideRows(spec, projection.paths().stream().filter(spec.tested().negate()).toList())
            .scans(range.slices(), batchRows)
        : List.of(range);
  }

  /**
   * Fetching keeps structs whole, and is quicker in a very wide table with fewer batches than
   * columns.
   */
  private boolean fetchesEachBatch(ScanRange some, Filter filter, int batchRows) {
    if (!spec.snapshot().capabilities().canReadParts() || !projection.isWorthFetching()) {
      return false;
    }
    boolean selects =
        !filter.keepsAll() || !spec.order().isEmpty() || RangeScanner.cutsByFilter(spec, some);
    return (selects && splitsStructs())
        || (1 + range.rows() / batchRows < projection.paths().size()
            && spec.order().isEmpty()
            && Batches.isSlowToName(spec.snapshot(), projection.paths()));
  }

  private boolean splitsStructs() {
    return SplitStructs.among(spec.snapshot().schema(), projection.paths(), spec.tested());
  }

  private List<Part> fetch(RowRefs rows) {
    return FetchPart.of(
        spec,
        rows,
        rows.size() <= CostModel.UNSAMPLED_ROWS
            ? sizer.rowsUnsampled(range.slices())
            : sizer.rows(range.slices()));
  }
}
