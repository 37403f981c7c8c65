package dev.sparklance.scan;

import dev.sparklance.scan.plan.Measure;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.plan.StatisticsAggregation;
import dev.sparklance.scan.task.ScanTask;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Returns rows of partial aggregates: those that statistics gave, and those of the fragments that
 * they left open.
 */
final class MeasuresScan extends LanceScan {

  private final StatisticsAggregation aggregation;

  MeasuresScan(ReadSpec spec, List<Predicate> pushed, StatisticsAggregation aggregation) {
    super(spec.within(RoaringBitmap.bitmapOf(DataFragment.ids(aggregation.unknown()))), pushed);
    this.aggregation = aggregation;
  }

  @Override
  List<ScanTask> tasks(ScanPlanner read) {
    List<Measure> measures = aggregation.measures();
    List<ScanTask> tasks = new ArrayList<>();
    List<Split> splits = splits(read);
    for (Split split : splits.isEmpty() ? List.of(Split.NO_ROWS) : splits) {
      tasks.add(
          new ScanTask.Measures(
              read.skipping().leftIn(split),
              split,
              measures,
              tasks.isEmpty()
                  ? aggregation.known().get(0)
                  : measures.stream().<@Nullable Object>map(Measure::initial).toArray()));
    }
    return tasks;
  }

  @Override
  public StructType readSchema() {
    return aggregation.result();
  }

  @Override
  List<String> pushedOperators() {
    return List.of("PushedAggregates: " + aggregation.measures());
  }

  /** Another choice of fragments may leave the same ones to read. */
  @Override
  Object otherState() {
    return aggregation.rows();
  }

  @Override
  Estimate estimate() {
    return new Estimate(readSchema().defaultSize(), 1);
  }
}
