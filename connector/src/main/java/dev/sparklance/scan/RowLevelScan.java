package dev.sparklance.scan;

import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import java.util.List;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/** Reads the target of a MERGE, UPDATE or DELETE. */
final class RowLevelScan extends RuntimeFilteredScan {
  private final boolean wholeFragments;

  /** {@code wholeFragments} keeps each fragment in one task, which may then rewrite its columns. */
  RowLevelScan(ReadSpec spec, List<Predicate> pushed, ScanHints hints, boolean wholeFragments) {
    super(spec, pushed, hints);
    this.wholeFragments = wholeFragments;
  }

  /**
   * Spark is offered no column, and only our own rule adds a runtime filter. Spark 4.3 would build
   * one from the values in the matched rows, and so leave out those that hold a NULL.
   */
  @Override
  public NamedReference[] filterAttributes() {
    return new NamedReference[0];
  }

  @Override
  List<Split> splits(ScanPlanner read) {
    return wholeFragments ? Split.uncut(super.splits(read)) : super.splits(read);
  }
}
