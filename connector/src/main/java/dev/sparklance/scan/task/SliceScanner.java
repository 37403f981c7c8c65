package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.vector.Columns;
import dev.sparklance.table.DataFragment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Scans a run of whole fragments, or a part of one. */
final class SliceScanner {
  private static final int PROBE_BATCH_ROWS = 65_536;

  /** The first rows that pass a filter, and their share of the rows up to the last of them. */
  record Probe(long[] ids, double share) {}

  private final ReadSpec spec;
  private final List<Split.Slice> slices;
  private final Optional<DeletionMask> deletions;

  SliceScanner(ReadSpec spec, List<Split.Slice> slices) {
    this.spec = spec;
    this.slices = slices;
    this.deletions = DeletionMask.of(spec, slices);
  }

  long rows() {
    return slices.stream().mapToLong(Split.Slice::rows).sum();
  }

  Part scan(Projection projection, @Nullable String filter, int batchRows) {
    return new ScanPart(projection, filter, batchRows);
  }

  Batches aggregate(
      Projection projection, @Nullable String filter, int batchRows, Substrait.Plan plan) {
    return Batches.aggregate(
        spec.snapshot(),
        request(projection.paths(), filter, ReadSpec.NO_LIMIT, batchRows, Optional.empty()),
        plan);
  }

  Probe probe(@Nullable String filter, long limit) {
    LongStream.Builder ids = LongStream.builder();
    long found = 0;
    long last = 0;
    // An id is its row's address, unless ids are stable.
    List<String> address =
        spec.snapshot().capabilities().keepsRowIds()
            ? ColumnSource.ROW_ADDRESS
            : ColumnSource.ROW_ID;
    List<List<String>> columns = Stream.of(ColumnSource.ROW_ID, address).distinct().toList();
    try (Batches matches =
        Batches.scan(
            spec.snapshot(), request(columns, filter, limit, PROBE_BATCH_ROWS, deletions))) {
      while (found < limit && matches.next()) {
        ColumnVector rowIds = Columns.ofRowNumbers(matches.vector(ColumnSource.ROW_ID));
        ColumnVector addresses = Columns.ofRowNumbers(matches.vector(address));
        for (int row = 0; row < matches.rows() && found < limit; row++) {
          if (deletions.isEmpty() || deletions.get().isLive(addresses.getLong(row))) {
            ids.add(rowIds.getLong(row));
            last = addresses.getLong(row);
            found++;
          }
        }
      }
    }
    return new Probe(ids.build().toArray(), (double) found / rowsUpTo(last));
  }

  private long rowsUpTo(long address) {
    long rows = 1;
    for (Split.Slice slice : slices) {
      if (slice.fragment().id() == DataFragment.idOf(address)) {
        return Math.max(1, rows + (int) address - slice.from());
      }
      rows += slice.rows();
    }
    return rows;
  }

  private final class ScanPart implements Part {
    private final Projection projection;
    private final @Nullable String filter;
    private final int batchRows;
    private final Optional<DeletionMask> mask;

    ScanPart(Projection projection, @Nullable String filter, int batchRows) {
      this.projection = projection;
      this.filter = filter;
      this.batchRows = batchRows;
      // A deleted row's blob cannot be opened.
      mask = deletions.filter(unused -> projection.blobColumns() == 0);
    }

    @Override
    public Batches open() {
      List<List<String>> paths =
          Stream.concat(
                  projection.paths().stream(),
                  mask.stream().map(unused -> ColumnSource.ROW_ADDRESS))
              .distinct()
              .toList();
      (filter == null ? ReadPath.SCAN : ReadPath.FILTERED_SCAN).log(spec.snapshot());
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
      return projection.isWorthFetching()
          ? FetchPart.of(
              spec,
              Arrays.stream(probe(filter, mustSort() ? ReadSpec.NO_LIMIT : spec.limit()).ids())
                  .skip(delivered)
                  .toArray(),
              batchRows)
          : List.of();
    }
  }

  /** Whether the caller must sort all rows, as Lance would count deleted ones among the first. */
  private boolean mustSort() {
    return deletions.isPresent() && !spec.order().isEmpty();
  }

  private ScanRequest request(
      List<List<String>> paths,
      @Nullable String condition,
      long wanted,
      int batchRows,
      Optional<DeletionMask> mask) {
    Optional<String> filter = Optional.ofNullable(condition);
    long offset = 0;
    // A limit must count live rows.
    long limit = mask.isPresent() ? ReadSpec.NO_LIMIT : wanted;
    if (!slices.isEmpty() && !slices.get(0).whole()) {
      Split.Slice cut = slices.get(0);
      ReadPath.CUT_FRAGMENT.log(spec.snapshot());
      if (spec.isSelective()) {
        // An offset would count matches.
        long first = DataFragment.address(cut.fragment().id(), 0);
        String range =
            "_rowaddr >= " + (first + cut.from()) + " AND _rowaddr < " + (first + cut.to());
        filter = Optional.of(filter.map(sql -> sql + " AND " + range).orElse(range));
      } else if (mask.isPresent()) {
        offset = cut.fragment().offsetOf(spec.snapshot(), cut.from());
        limit = cut.fragment().offsetOf(spec.snapshot(), cut.to() - 1) + 1 - offset;
      } else {
        offset = cut.from();
        limit = Math.min(limit, cut.rows());
      }
    }
    if (mask.isPresent()) {
      ReadPath.DELETION_MASK.log(spec.snapshot());
    } else if (!spec.order().isEmpty()) {
      ReadPath.TOP_N.log(spec.snapshot());
    }
    return new ScanRequest(
        paths,
        Optional.of(slices.stream().map(slice -> slice.fragment().id()).toList())
            .filter(ids -> !ids.isEmpty()),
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
    List<Split.Slice> whole = Split.Slice.widened(slices);
    List<List<String>> tested =
        spec.isSelective()
            ? spec.snapshot().schema().fields().stream()
                .map(field -> List.of(field.getName()))
                .filter(spec::tests)
                .toList()
            : List.of();
    boolean skips = spec.isSelective() || spec.snapshot().capabilities().canSkipRows(paths);
    return new WideRows(spec, paths)
        .batchRows(skips ? slices : whole, new WideRows(spec, tested).batchRows(whole, batchRows));
  }
}
