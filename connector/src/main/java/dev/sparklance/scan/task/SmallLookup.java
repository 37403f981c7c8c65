package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.workaround.AddressIndexes;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.Operator;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.DriverRead;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.decode.Decodable;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FragmentPruner;
import dev.sparklance.scan.plan.ScanRange;
import dev.sparklance.scan.plan.Skipping;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A lookup by key that costs less than the Spark job for it would, and so may run on the driver.
 */
public final class SmallLookup implements DriverRead {

  private final ReadSpec spec;
  private final List<DataFragment> fragments;

  private SmallLookup(ReadSpec spec, List<DataFragment> fragments) {
    this.spec = spec;
    this.fragments = fragments;
  }

  /** Nothing unless the rows are cheap to find. It reads none of them. */
  public static Optional<DriverRead> of(ReadSpec spec) {
    if (!spec.options().get(Settings.DRIVER_LOOKUPS)
        || !spec.order().isEmpty()
        || spec.filter().conjuncts().stream().noneMatch(SmallLookup::isByKey)) {
      return Optional.empty();
    }
    Projection projection = new Projection(spec);
    if (!projection.isWorthFetching() || projection.blobColumns() > 0) {
      return Optional.empty();
    }
    Snapshot snapshot = spec.snapshot();
    StructType keys = spec.filterColumns();
    if (snapshot.schema().fields().stream()
        .anyMatch(
            field -> keys.getFieldIndex(field.getName()).isDefined() && Fields.holdsBlob(field))) {
      return Optional.empty();
    }
    Skipping skipping = new Skipping(spec);
    List<DataFragment> searched =
        unindexed(spec).map(skipping::among).orElseGet(skipping::fragments);
    return isQuickerThanAJob(ReadSpec.of(snapshot, keys, spec.options()), searched)
        ? Optional.of(new SmallLookup(spec, skipping.fragments()))
        : Optional.empty();
  }

  /** Whether Lance goes through a read's columns in these fragments before Spark has run a job. */
  public static boolean isQuickerThanAJob(ReadSpec read, List<DataFragment> fragments) {
    long most =
        CostModel.MOST_SEARCHED_BYTES
            / (read.snapshot().table().location().isLocal()
                ? 1
                : CostModel.SEARCH_OBJECT_STORE_FACTOR);
    return fragments.size() <= CostModel.MOST_SEARCHED_FRAGMENTS
        && fragments.stream()
                .mapToLong(each -> each.storedRows() * BatchSizer.estimateWidth(read, each))
                .sum()
            <= most;
  }

  @Override
  public Optional<Stream<InternalRow>> rows() {
    if (Decodable.includes(spec)) {
      long few = spec.costs().fewRows();
      try (SplitReader reader =
          new SplitReader(
              spec.first(Math.min(spec.limit(), few + 1), List.of()), Split.of(fragments))) {
        return copy(reader::next, reader::get).filter(rows -> rows.size() <= few).map(this::found);
      }
    }
    AccessPathPlanner planner = new AccessPathPlanner(spec, ScanRange.Fragments.of(fragments));
    return planner.fetchIfFew().map(planner::parts).flatMap(this::fetch).map(this::found);
  }

  private Stream<InternalRow> found(List<InternalRow> rows) {
    ReadPath.DRIVER_LOOKUP.log(spec.snapshot());
    return rows.stream();
  }

  private Optional<List<InternalRow>> fetch(List<Part> parts) {
    try (PartReader reader = new PartReader(spec.snapshot())) {
      reader.add(parts);
      return copy(reader::next, reader::get);
    }
  }

  /** Nothing if the rows are too large for the driver. */
  private Optional<List<InternalRow>> copy(BooleanSupplier advance, Supplier<ColumnarBatch> batch) {

    UnsafeProjection detach = UnsafeProjection.create(spec.columns());
    List<InternalRow> rows = new ArrayList<>();
    long bytes = 0;
    while (advance.getAsBoolean()) {
      for (int i = 0; i < batch.get().numRows(); i++) {
        UnsafeRow row = detach.apply(batch.get().getRow(i)).copy();
        rows.add(row);
        bytes += row.getSizeInBytes();
        if (bytes > CostModel.MOST_LOOKUP_BYTES) {
          return Optional.empty();
        }
      }
    }

    return Optional.of(rows);
  }

  /**
   * The fragments that are left to search, if one index answers the whole filter for the others.
   */
  private static Optional<List<DataFragment>> unindexed(ReadSpec spec) {
    List<Optional<IndexEntry>> indexes =
        spec.filter().conjuncts().stream()
            .filter(part -> !(part instanceof Filter.IsNull test && test.negated()))
            .map(part -> FragmentPruner.indexFor(spec, part))
            .distinct()
            .toList();
    return indexes.size() == 1 && AddressIndexes.areSound(spec.snapshot())
        ? indexes.get(0).map(IndexEntry::uncovered)
        : Optional.empty();
  }

  private static boolean isByKey(Filter part) {
    return (part instanceof Filter.Comparison test && test.operator() == Operator.EQUAL)
        || (part instanceof Filter.In list && !list.negated());
  }
}
