package dev.sparklance.scan;

import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.task.ReadPath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;

/** A scan that the keys of a join, or of a MERGE's source, can narrow once they are known. */
public abstract class RuntimeFilteredScan extends LanceScan implements SupportsRuntimeV2Filtering {
  /**
   * The runtime filters for the batch that a thread asks for next. One scan can stand in several
   * places of a plan, or be planned again, each time with other filters.
   */
  private final Map<Thread, List<Predicate>> runtimeFilters = new ConcurrentHashMap<>();

  RuntimeFilteredScan(ReadSpec spec, List<Predicate> pushed) {
    super(spec, pushed);
  }

  @Override
  public final void filter(Predicate[] offered) {
    for (Predicate predicate : offered) {
      if (predicate.children().length <= CostModel.MOST_UNINDEXED_KEYS
          || Arrays.stream(predicate.references())
              .allMatch(column -> usesIndexOn(column.fieldNames()[0]))) {
        ReadPath.RUNTIME_FILTER.log(spec().snapshot());
        runtimeFilters
            .computeIfAbsent(Thread.currentThread(), unused -> new ArrayList<>())
            .add(predicate);
      }
    }
  }

  @Override
  public final Batch toBatch() {
    List<Predicate> joinKeys = runtimeFilters.remove(Thread.currentThread());
    return batchOf(joinKeys == null ? spec() : spec().where(translator().narrowing(joinKeys)));
  }

  final FilterTranslator translator() {
    return new FilterTranslator(spec().snapshot().metadata(), spec().options());
  }

  private boolean usesIndexOn(String column) {
    return spec().options().get(Settings.USE_INDEX) && spec().snapshot().hasLookupIndex(column);
  }
}
