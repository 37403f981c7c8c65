package dev.sparklance.scan;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.KeySet;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.join.KeyHandles;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Skipping;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.scan.task.ScanTask;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.SupportsReportPartitioning;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.partitioning.Partitioning;
import org.apache.spark.sql.connector.read.partitioning.UnknownPartitioning;
import org.roaringbitmap.RoaringBitmap;

/**
 * A scan that the keys of a join, or of a MERGE's source, can narrow once they are known. It may
 * group its rows by partition.
 */
public abstract class RuntimeFilteredScan extends LanceScan
    implements SupportsRuntimeV2Filtering, SupportsReportPartitioning {
  /**
   * The runtime filters for the batch that a thread asks for next. One scan can stand in several
   * places of a plan, or be planned again, each time with other filters.
   */
  private final Map<Thread, List<Predicate>> runtimeFilters = new ConcurrentHashMap<>();

  final ScanHints hints;

  RuntimeFilteredScan(ReadSpec spec, List<Predicate> pushed, ScanHints hints) {
    super(spec, pushed);
    this.hints = hints;
  }

  @Override
  public final void filter(Predicate[] offered) {
    runtimeFilters
        .computeIfAbsent(Thread.currentThread(), unused -> new ArrayList<>())
        .addAll(List.of(offered));
  }

  @Override
  public final Batch toBatch() {
    List<Predicate> joinKeys = runtimeFilters.remove(Thread.currentThread());
    ReadSpec read = spec();
    for (Predicate keys : joinKeys == null ? List.<Predicate>of() : joinKeys) {
      read = narrowed(read, keys);
    }
    return batchOf(read);
  }

  /**
   * Any list of keys skips fragments. Lance gets one that is short, or that an index answers, and
   * tasks test rows against any other.
   */
  private ReadSpec narrowed(ReadSpec read, Predicate keys) {
    Filter filter = translator().forSkipping(keys);
    if (hints.joinKeysAreBounds()) {
      filter = filter instanceof Filter.In list ? list.range() : filter;
    } else if (keys.children().length <= CostModel.MOST_UNINDEXED_KEYS
        || Arrays.stream(keys.references())
            .allMatch(column -> usesIndexOn(column.fieldNames()[0]))) {
      ReadPath.RUNTIME_FILTER.log(spec().snapshot());
      read = read.where(translator().narrowing(List.of(keys)));
    } else if (filter instanceof Filter.In list
        && !list.negated()
        && KeySet.takes(list.column().type())
        && read.columns().getFieldIndex(list.column().path().get(0)).isDefined()
        && list.column().path().size() == 1) {
      ReadPath.RUNTIME_FILTER.log(spec().snapshot());
      read =
          read.joinedTo(
              new Filter.Among(
                  list.column(),
                  KeyHandles.of(
                      KeySet.of(list.literals().stream().mapToLong(KeySet::keyOf).toArray()))));
    }
    return filter.keepsAll()
        ? read
        : read.within(
            RoaringBitmap.bitmapOf(DataFragment.ids(new Skipping(read.where(filter)).fragments())));
  }

  @Override
  final Object otherState() {
    return Arrays.asList(hints.joinKeysAreBounds(), hints.relevant(), hints.groups());
  }

  @Override
  public final Partitioning outputPartitioning() {
    KeyGroups groups = hints.groups();
    return groups == null ? new UnknownPartitioning(0) : groups.partitioning();
  }

  @Override
  final List<ScanTask> tasks(ScanPlanner read) {
    KeyGroups groups = hints.groups();
    return groups == null
        ? super.tasks(read)
        : groups.tasks(splits(read), split -> task(read.skipping().leftIn(split), split));
  }

  final FilterTranslator translator() {
    return new FilterTranslator(spec().snapshot().metadata(), spec().options());
  }

  private boolean usesIndexOn(String column) {
    return spec().options().get(Settings.USE_INDEX) && spec().snapshot().hasLookupIndex(column);
  }
}
