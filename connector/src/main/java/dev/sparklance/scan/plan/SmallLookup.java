package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.DriverRead;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.task.AccessPathPlanner;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.scan.task.Part;
import dev.sparklance.scan.task.PartReader;
import dev.sparklance.scan.task.Projection;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.StructType;

/**
 * A lookup by key that costs less than the Spark job for it would, and so may run on the driver.
 */
public final class SmallLookup implements DriverRead {
  /** Lance searches this much of a local table in the time that Spark takes to run an empty job. */
  private static final long MAX_SEARCHED_BYTES = 32 << 20;

  private static final int OBJECT_STORE_COST = 4;
  private static final int MAX_SEARCHED_FRAGMENTS = 32;
  private static final long MAX_RESULT_BYTES = 8 << 20;
  private static final Set<String> BY_KEY = Set.of("=", "IN");

  private final ReadSpec spec;

  private SmallLookup(ReadSpec spec) {
    this.spec = spec;
  }

  /** Nothing unless the rows are cheap to find. It reads none of them. */
  public static Optional<DriverRead> of(ReadSpec spec, List<Predicate> pushed, StructType keys) {
    if (spec.filter() == null
        || !spec.order().isEmpty()
        || pushed.stream().noneMatch(predicate -> BY_KEY.contains(predicate.name()))) {
      return Optional.empty();
    }
    Projection projection = new Projection(spec);
    if (!projection.isWorthFetching() || projection.blobColumns() > 0) {
      return Optional.empty();
    }
    Snapshot snapshot = spec.snapshot();
    if (snapshot.schema().fields().stream()
        .anyMatch(
            field -> keys.getFieldIndex(field.getName()).isDefined() && Fields.holdsBlob(field))) {
      return Optional.empty();
    }
    List<DataFragment> searched = unindexed(spec, pushed).orElse(snapshot.fragments());
    ReadSpec search = ReadSpec.of(snapshot, keys, spec.options());
    long most =
        MAX_SEARCHED_BYTES / (snapshot.table().location().isLocal() ? 1 : OBJECT_STORE_COST);
    return searched.size() <= MAX_SEARCHED_FRAGMENTS
            && searched.stream()
                    .mapToLong(each -> each.storedRows() * BatchSizer.estimateWidth(search, each))
                    .sum()
                <= most
        ? Optional.of(new SmallLookup(spec))
        : Optional.empty();
  }

  @Override
  public Optional<List<InternalRow>> rows() {
    return new AccessPathPlanner(spec, Split.of(spec.snapshot().fragments()).slices())
        .planIfFew()
        .flatMap(this::fetch);
  }

  private Optional<List<InternalRow>> fetch(List<Part> parts) {
    UnsafeProjection detach = UnsafeProjection.create(spec.columns());
    List<InternalRow> rows = new ArrayList<>();
    long bytes = 0;
    try (PartReader reader = new PartReader()) {
      reader.add(parts);
      while (reader.next()) {
        for (int i = 0; i < reader.get().numRows(); i++) {
          UnsafeRow row = detach.apply(reader.get().getRow(i)).copy();
          rows.add(row);
          bytes += row.getSizeInBytes();
          if (bytes > MAX_RESULT_BYTES) {
            return Optional.empty();
          }
        }
      }
    }
    ReadPath.DRIVER_LOOKUP.log(spec.snapshot());
    return Optional.of(rows);
  }

  /**
   * The fragments that are left to search, if one index answers the whole filter for the others.
   */
  private static Optional<List<DataFragment>> unindexed(ReadSpec spec, List<Predicate> pushed) {
    if (!spec.options().get(Settings.USE_INDEX) || !Batches.indexesAreSound(spec.snapshot())) {
      return Optional.empty();
    }
    List<Optional<IndexEntry>> indexes =
        pushed.stream()
            .filter(predicate -> !predicate.name().equals("IS_NOT_NULL"))
            .map(predicate -> IndexLookup.indexFor(spec.snapshot(), predicate))
            .distinct()
            .toList();
    FilterTranslator translator = new FilterTranslator(spec.snapshot(), spec.options());
    return indexes.size() == 1
        ? indexes
            .get(0)
            .filter(index -> translator.isOrdered(index.column()))
            .map(IndexEntry::uncovered)
        : Optional.empty();
  }
}
