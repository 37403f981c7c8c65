package dev.sparklance.scan;

import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.LanceFilter;
import dev.sparklance.scan.plan.IndexLookup;
import dev.sparklance.scan.plan.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * A scan whose rows Lance may aggregate.
 *
 * @param pushed what its filter was made from
 */
public record AggregateSource(ReadSpec spec, List<Predicate> pushed, String description) {
  /** The rows that also pass what Spark would check next, if Lance can pick just those. */
  public Optional<ReadSpec> passing(List<Predicate> checks) {
    if (checks.size() > LanceScanBuilder.MAX_FILTERS) {
      return Optional.empty();
    }
    FilterTranslator translator = new FilterTranslator(spec.snapshot(), spec.options());
    List<LanceFilter> added = new ArrayList<>();
    for (Predicate check : checks) {
      Optional<LanceFilter> filter =
          translator.translate(check).filter(LanceFilter::needsNoRecheck);
      if (filter.isEmpty()) {
        return Optional.empty();
      }
      // Spark infers some only after it has pushed the others.
      if (!pushed.contains(check)) {
        added.add(filter.get());
      }
    }
    return Optional.of(spec.where(added));
  }

  /** The splits of such a read. Lance would decode all of a fragment for each part of it. */
  public List<Split> wholeSplits(ReadSpec read) {
    return Split.uncut(IndexLookup.plan(read, pushed));
  }
}
