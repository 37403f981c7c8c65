package dev.sparklance.scan;

import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SmallLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * Returns the first rows of a table. It takes no runtime filter, since the rows must be cut off
 * before a join filters them.
 */
final class LimitScan extends LanceScan {
  private final long offset;
  private final long limit;

  /**
   * @param spec has the limit too, unless the planner can tell in which fragment the n-th row lies
   * @param limit counts from the first row, not from the offset
   */
  LimitScan(ReadSpec spec, List<Predicate> pushed, long offset, long limit) {
    super(spec, pushed);
    this.offset = offset;
    this.limit = limit;
  }

  @Override
  public Optional<DriverRead> onDriver() {
    return SmallLookup.of(spec());
  }

  @Override
  List<Split> splits(ScanPlanner read) {
    return spec().limit() == ReadSpec.NO_LIMIT
        ? read.planWindow(offset, limit)
        : super.splits(read);
  }

  @Override
  List<String> pushedOperators() {
    List<String> operators = new ArrayList<>();
    if (!spec().order().isEmpty()) {
      operators.add("PushedTopN: " + spec().order());
    }
    if (limit != ReadSpec.NO_LIMIT) {
      operators.add("PushedLimit: " + limit);
    }
    if (offset > 0) {
      operators.add("PushedOffset: " + offset);
    }
    return operators;
  }

  @Override
  Estimate estimate() {
    long all = planner().skipping().rows();
    long rows = Math.max(0, Math.min(all, limit) - offset);
    return new Estimate(
        (long) (planner().estimateBytes() * ((double) rows / Math.max(1, all))), rows);
  }
}
