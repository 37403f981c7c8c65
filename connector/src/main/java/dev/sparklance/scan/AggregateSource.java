package dev.sparklance.scan;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.scan.plan.CostModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/** A scan whose rows Lance may aggregate. */
public record AggregateSource(ReadSpec spec, String description) {
  /** The rows that also pass what Spark would check next, if Lance can pick just those. */
  public Optional<ReadSpec> passing(List<Predicate> checks) {
    if (checks.size() > CostModel.MOST_FILTERS) {
      return Optional.empty();
    }
    FilterTranslator translator = new FilterTranslator(spec.snapshot().metadata(), spec.options());
    List<Filter> added = new ArrayList<>();
    for (Predicate check : checks) {
      Optional<FilterTranslator.Translation> found =
          translator.translate(check).filter(FilterTranslator.Translation::complete);
      if (found.isEmpty()) {
        return Optional.empty();
      }
      added.addAll(found.get().filter().conjuncts());
    }
    // Most were pushed as well. Spark infers the others only after it has pushed those.
    added.removeAll(spec.filter().conjuncts());
    return Optional.of(spec.where(Filter.allOf(added)));
  }
}
