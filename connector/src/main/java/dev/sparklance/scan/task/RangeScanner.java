package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.filter.Filter;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.decode.DecodingReader;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.ScanRange;
import dev.sparklance.scan.vector.Columns;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Has Lance scan one range. */
final class RangeScanner {
  private static final int PROBE_BATCH_ROWS = 65_536;

  /** The first rows that pass a filter, and their share of the rows up to the last of them. */
  record Probe(RowRefs rows, double share) {}

  private final ReadSpec spec;
  private final ScanRange range;
  private final List<FragmentSlice> slices;
  private final Optional<DeletionMask> deletions;

  RangeScanner(ReadSpec spec, ScanRange range) {
    this.range = range;
    this.spec = spec;
    this.slices = range.slices();
    this.deletions = DeletionMask.of(spec, slices);
  }

  /**
   * Whether a range is picked out by a filter on addresses. With a filter, an offset would count
   * matches.
   */
  static boolean cutsByFilter(ReadSpec spec, ScanRange range) {
    return range instanceof ScanRange.FragmentPart part
        && (spec.isSelective() || part.slice().counting() == FragmentSlice.Counting.STORED_ROWS);
  }

  Part scan(Projection projection, Filter filter, int batchRows) {
    return new ScanPart(projection, filter, batchRows);
  }

  Batches aggregate(Projection projection, Filter filter, int batchRows, Substrait.Plan plan) {
    return Batches.aggregate(
        spec.snapshot(),
        request(projection.paths(), filter, ReadSpec.NO_LIMIT, batchRows, Optional.empty()),
        plan);
  }

  Probe probe(Filter filter, long limit) {
    StructType numbers =
        new StructType()
            .add(ColumnNames.ROW_ID, DataTypes.LongType)
            .add(ColumnNames.ROW_ADDRESS, DataTypes.LongType);
    return DecodingReader.of(
            ReadSpec.of(spec.snapshot(), numbers, spec.options())
                .where(filter)
                .first(limit, spec.order()))
        .filter(unused -> !slices.isEmpty())
        .flatMap(reader -> decodeMatches(reader, limit))
        .orElseGet(() -> askLance(filter, limit));
  }

  /** Nothing if it comes to a fragment that only lance-core reads. */
  private Optional<Probe> decodeMatches(DecodingReader reader, long limit) {
    Matches found = new Matches(limit);
    try (reader) {
      for (Iterator<FragmentSlice> left = slices.iterator(); found.wantsMore(); ) {
        Optional<ColumnarBatch> batch = reader.next();
        if (batch.isPresent()) {
          found.add(
              batch.get().column(0), batch.get().column(1), batch.get().numRows(), address -> true);
        } else if (!left.hasNext()) {
          break;
        } else if (!reader.start(left.next(), null)) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(found.toProbe());
  }

  private Probe askLance(Filter filter, long limit) {
    deletions.ifPresent(unused -> ReadPath.DELETION_MASK.log(spec.snapshot()));
    Matches found = new Matches(limit);

    List<String> address =
        spec.snapshot().capabilities().rowIdsAreAddresses()
            ? ColumnSource.ROW_ID
            : ColumnSource.ROW_ADDRESS;
    List<List<String>> columns = Stream.of(ColumnSource.ROW_ID, address).distinct().toList();
    try (Batches matches =
        Batches.scan(
            spec.snapshot(), request(columns, filter, limit, PROBE_BATCH_ROWS, deletions))) {
      while (found.wantsMore() && matches.next()) {
        found.add(
            Columns.ofRowNumbers(matches.vector(ColumnSource.ROW_ID)),
            Columns.ofRowNumbers(matches.vector(address)),
            matches.rows(),
            place -> deletions.isEmpty() || deletions.get().isLive(place));
      }
    }
    return found.toProbe();
  }

  /** The first rows that a probe finds. */
  private final class Matches {
    private final LongStream.Builder ids = LongStream.builder();
    private final LongStream.Builder places = LongStream.builder();
    private final long limit;
    private long count;
    private long last;

    Matches(long limit) {
      this.limit = limit;
    }

    boolean wantsMore() {
      return count < limit;
    }

    void add(ColumnVector rowIds, ColumnVector addresses, int rows, LongPredicate isLive) {
      for (int row = 0; row < rows && wantsMore(); row++) {
        if (isLive.test(addresses.getLong(row))) {
          ids.add(rowIds.getLong(row));
          last = addresses.getLong(row);
          places.add(last);
          count++;
        }
      }
    }

    Probe toProbe() {
      return new Probe(
          new RowRefs(ids.build().toArray(), places.build().toArray()),
          (double) count / rowsUpTo(last));
    }
  }

  private long rowsUpTo(long address) {
    long rows = 1;
    for (FragmentSlice slice : slices) {
      if (slice.fragment().id() == DataFragment.idOf(address)) {
        return Math.max(1, rows + (int) address - slice.from());
      }
      rows += slice.rows();
    }
    return rows;
  }

  private final class ScanPart implements Part {
    private final Projection projection;
    private final Filter filter;
    private final int batchRows;
    private final Optional<DeletionMask> mask;

    ScanPart(Projection projection, Filter filter, int batchRows) {
      this.projection = projection;
      this.filter = filter;
      this.batchRows = batchRows;
      // A deleted row's blob cannot be opened.
      mask = deletions.filter(unused -> projection.blobColumns() == 0);
    }

    @Override
    public Set<ReadPath> paths() {
      Set<ReadPath> paths = EnumSet.of(filter.keepsAll() ? ReadPath.SCAN : ReadPath.FILTERED_SCAN);
      if (filter.keepsAll() && !spec.filter().keepsAll()) {
        paths.add(ReadPath.FILTER_LEFT_TO_SPARK);
      }
      if (range instanceof ScanRange.FragmentPart) {
        paths.add(ReadPath.CUT_FRAGMENT);
      }
      if (mask.isPresent() || !spec.order().isEmpty()) {
        paths.add(mask.isPresent() ? ReadPath.DELETION_MASK : ReadPath.TOP_N);
      }
      return paths;
    }

    @Override
    public Batches open() {
      List<List<String>> paths =
          Stream.concat(
                  projection.paths().stream(),
                  mask.stream().map(unused -> ColumnSource.ROW_ADDRESS))
              .distinct()
              .toList();

      return Batches.scan(spec.snapshot(), request(paths, filter, spec.limit(), batchRows, mask));
    }

    @Override
    public ColumnarBatch present(Batches batch) {
      ColumnarBatch rows = projection.present(batch);
      return mask.isEmpty()
          ? rows
          : mask.get().apply(rows, Columns.ofRowNumbers(batch.vector(ColumnSource.ROW_ADDRESS)));
    }

    @Override
    public List<Part> remainder(long delivered) {
      if (!projection.isWorthFetching()) {
        return List.of();
      }
      RowRefs all = probe(filter, mustSort() ? ReadSpec.NO_LIMIT : spec.limit()).rows();
      return FetchPart.of(
          spec, all.slice((int) Math.min(delivered, all.size()), all.size()), batchRows);
    }
  }

  /** Whether the caller must sort all rows, as Lance would count deleted ones among the first. */
  private boolean mustSort() {
    return deletions.isPresent() && !spec.order().isEmpty();
  }

  private ScanRequest request(
      List<List<String>> paths,
      Filter condition,
      long wanted,
      int batchRows,
      Optional<DeletionMask> mask) {
    Filter filter = condition;
    long offset = 0;
    // A limit must count live rows.
    long limit = mask.isPresent() ? ReadSpec.NO_LIMIT : wanted;
    if (cutsByFilter(spec, range)) {
      FragmentSlice cut = slices.get(0).stored(spec.snapshot());
      long first = DataFragment.address(cut.fragment().id(), 0);
      filter = filter.and(Filter.addresses(first + cut.from(), first + cut.to()));
    } else if (range instanceof ScanRange.FragmentPart part) {
      FragmentSlice cut = mask.isPresent() ? part.slice().stored(spec.snapshot()) : part.slice();
      offset = cut.from();
      limit = Math.min(limit, cut.rows());
    }
    return new ScanRequest(
        paths,
        range.fragmentIds(),
        filter,
        mask.isPresent() ? List.of() : spec.order(),
        offset,
        limit == ReadSpec.NO_LIMIT ? OptionalLong.empty() : OptionalLong.of(limit),
        new ScanRequest.Tuning(
            safeRows(paths, batchRows), spec.options().get(Settings.USE_INDEX) && mask.isEmpty()),
        mask.isPresent());
  }

  /** Lance decodes the columns that it tests for whole fragments, whatever part is wanted. */
  private int safeRows(List<List<String>> paths, int batchRows) {
    List<FragmentSlice> whole = FragmentSlice.widened(slices);
    List<List<String>> tested =
        spec.isSelective()
            ? spec.snapshot().schema().fields().stream()
                .map(field -> List.of(field.getName()))
                .filter(spec.tested())
                .toList()
            : List.of();
    boolean skips = spec.isSelective() || spec.snapshot().capabilities().canSkipRows(paths);
    return new WideRows(spec, paths)
        .batchRows(skips ? slices : whole, new WideRows(spec, tested).batchRows(whole, batchRows));
  }
}
