package dev.sparklance.scan.decode;

import dev.sparklance.engine.decode.ColumnDecoder;
import dev.sparklance.engine.decode.FragmentDecoder;
import dev.sparklance.engine.decode.Selection;
import dev.sparklance.engine.decode.Shape;
import dev.sparklance.engine.format.RowIdRuns;
import dev.sparklance.filter.Filter;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.scan.vector.FragmentIdColumn;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads slices of fragments without lance-core. It filters first, and decodes the other columns of
 * just the rows that pass.
 */
public final class DecodingReader implements AutoCloseable {
  /** A few columns of so many rows stay in a core's cache. */
  public static final int BATCH_ROWS = 4096;

  private static final Selection NONE = Selection.range(0, 0);

  private final ReadSpec spec;
  private final int batchRows;
  private final FragmentDecoder decoder;
  private final RowTest filter;
  private final List<ColumnDecoder> tested;

  /** For each column of the read, or null for one that follows from the rows' addresses. */
  private final @Nullable ColumnDecoder[] returned;

  private final boolean needsStableIds;
  private int fragmentId;
  private @Nullable IntToLongFunction stableIds;
  private RoaringBitmap deleted = new RoaringBitmap();
  private @Nullable RoaringBitmap only;
  private int next;
  private int end;

  /** The rows that have passed the filter, and how many of them were handed on. */
  private Selection passed = NONE;

  private int delivered;

  private DecodingReader(ReadSpec spec, Map<Integer, Shape> shapes) {
    this.spec = spec;
    batchRows =
        Math.min(
            BATCH_ROWS,
            spec.options()
                .find(Settings.BATCH_SIZE)
                .orElseGet(
                    () ->
                        BatchSizer.rowsOfWidth(spec.options(), (long) Long.BYTES * shapes.size())));
    decoder = new FragmentDecoder(spec.snapshot(), shapes, batchRows);
    Filter whole = spec.filter().and(spec.joinKeys());
    filter = new RowTests(decoder).of(whole);
    tested = whole.columns().map(column -> decoder.column(column.fieldId())).distinct().toList();
    needsStableIds =
        spec.snapshot().capabilities().keepsRowIds()
            && spec.columns().getFieldIndex(ColumnNames.ROW_ID).isDefined();
    returned = new ColumnDecoder[spec.columns().size()];
    Arrays.setAll(
        returned,
        i ->
            spec.snapshot()
                .schema()
                .find(List.of(spec.columns().fields()[i].name()))
                .map(Fields::id)
                .map(decoder::column)
                .orElse(null));
  }

  /** Nothing unless the read is {@link Decodable}. */
  public static Optional<DecodingReader> of(ReadSpec spec) {
    return Decodable.shapes(spec).map(shapes -> new DecodingReader(spec, shapes));
  }

  /**
   * Moves to the start of a slice. False if lance-core must read that one.
   *
   * @param offsets those of the only rows that are wanted, unless it is null
   */
  public boolean start(FragmentSlice slice, @Nullable RoaringBitmap offsets) {
    if (!canRead(slice)) {
      return false;
    }
    FragmentSlice stored = slice.stored(spec.snapshot());
    fragmentId = slice.fragment().id();
    stableIds = null;
    deleted = slice.fragment().deleted(spec.snapshot());
    only = offsets;
    next = Math.toIntExact(stored.from());
    end = Math.toIntExact(stored.to());
    return true;
  }

  /** Only between two slices, since it opens this one's files. */
  public boolean canRead(FragmentSlice slice) {
    DataFragment fragment = spec.snapshot().metadata().fragment(slice.fragment().id());
    // Another client may keep a fragment's ids in a file.
    return slice.fragment().knowsDeletions(spec.snapshot())
        && (!needsStableIds || fragment.lineage().rowIds() != null)
        && decoder.start(fragment);
  }

  /** The next rows of the slice, which are valid until the next call. */
  public Optional<ColumnarBatch> next() {
    return spec.snapshot()
        .attempt(
            "read",
            () -> {
              try {
                while (delivered == passed.count() && next < end) {
                  Selection candidates = candidates();
                  passed = candidates.isEmpty() ? candidates : filter.keep(candidates);
                  delivered = 0;
                }
                return delivered == passed.count()
                    ? Optional.empty()
                    : Optional.of(present(nextPassed()));
              } catch (RuntimeException e) {
                throw new IOException(
                    "A data file of fragment %d is damaged (%s). Restore it from a backup, or the table to an earlier version"
                        .formatted(fragmentId, e),
                    e);
              }
            });
  }

  @Override
  public void close() {
    decoder.close();
  }

  /** The next live rows, which lie in one page of each column. */
  private Selection candidates() throws IOException {
    if (only != null) {
      long wanted = only.nextValue(next);
      next = wanted < 0 ? end : (int) Math.min(end, wanted);
    }
    if (next == end) {
      return NONE;
    }
    int from = next;
    next = (int) Math.min(Math.min(end, decoder.seek(from)), (long) from + batchRows);
    Selection all = only == null ? Selection.range(from, next) : Selection.within(only, from, next);
    Selection live =
        deleted.intersects(from, next)
            ? all.without(
                Selection.within(
                    only == null ? deleted : RoaringBitmap.and(deleted, only), from, next))
            : all;
    Selection fitting = live.isEmpty() ? live : fitting(live, tested);
    next = fitting.count() < live.count() ? live.rows()[fitting.count()] : next;
    return fitting;
  }

  private Selection nextPassed() throws IOException {
    Selection rows = fitting(passed.part(delivered, passed.count()), Arrays.asList(returned));
    delivered += rows.count();
    return rows;
  }

  private static Selection fitting(Selection rows, List<? extends @Nullable ColumnDecoder> columns)
      throws IOException {
    int count = rows.count();
    for (ColumnDecoder column : columns) {
      count = column == null ? count : Math.min(count, column.fitting(rows));
    }
    return rows.part(0, count);
  }

  private ColumnarBatch present(Selection rows) throws IOException {
    ColumnVector[] columns = new ColumnVector[returned.length];
    for (int i = 0; i < columns.length; i++) {
      StructField field = spec.columns().fields()[i];
      ColumnDecoder stored = returned[i];
      if (stored != null) {
        columns[i] =
            new DecodedColumn(
                SparkTypes.physical(field.dataType()), stored.read(rows), rows.count());
      } else {
        int id = fragmentId;
        ColumnVector numbers =
            new RowNumberColumn(
                needsStableIds && field.name().equals(ColumnNames.ROW_ID)
                    ? stableIds()
                    : offset -> DataFragment.address(id, offset),
                rows.rows());

        columns[i] =
            field.name().equals(MetadataColumns.FRAGMENT_ID)
                ? new FragmentIdColumn(numbers)
                : numbers;
      }
    }
    return new ColumnarBatch(columns, rows.count());
  }

  private IntToLongFunction stableIds() throws IOException {
    if (stableIds == null) {
      stableIds =
          RowIdRuns.byOffset(
              Objects.requireNonNull(
                  spec.snapshot().metadata().fragment(fragmentId).lineage().rowIds()));
    }
    return stableIds;
  }
}
