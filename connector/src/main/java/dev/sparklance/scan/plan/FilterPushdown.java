package dev.sparklance.scan.plan;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.scan.ReadSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/** Decides who checks each of the predicates that Spark offers to a scan: Lance, Spark, or both. */
public final class FilterPushdown {
  private final FilterTranslator translator;
  private final List<Predicate> pushed = new ArrayList<>();
  private final List<Filter> required = new ArrayList<>();
  private final List<Filter> sharedBounds = new ArrayList<>();

  public FilterPushdown(FilterTranslator translator) {
    this.translator = translator;
  }

  /**
   * Returns the predicates that Spark must check too.
   *
   * @param sharing given the whole filter, picks the bounds that Spark is to keep though Lance
   *     could check them alone, which leaves each task free to choose who applies them
   */
  public List<Predicate> offer(
      List<Predicate> offered, Function<Filter, java.util.function.Predicate<Filter>> sharing) {
    List<Optional<FilterTranslator.Translation>> translations = new ArrayList<>();
    for (Predicate predicate : offered) {
      Optional<FilterTranslator.Translation> found =
          pushed.size() < CostModel.MOST_FILTERS && !mentionsNull(predicate)
              ? translator.translate(predicate)
              : Optional.empty();
      found.ifPresent(unused -> pushed.add(predicate));
      translations.add(found);
    }
    var isShared =
        sharing.apply(
            Filter.allOf(
                translations.stream()
                    .flatMap(Optional::stream)
                    .map(FilterTranslator.Translation::filter)
                    .toList()));
    List<Predicate> forSpark = new ArrayList<>();
    for (int i = 0; i < offered.size(); i++) {
      FilterTranslator.Translation found = translations.get(i).orElse(null);
      boolean shared = found != null && isBound(found.filter()) && isShared.test(found.filter());
      if (found != null) {
        (shared ? sharedBounds : required).add(found.filter());
      }
      if (found == null || shared || !found.complete()) {
        forSpark.add(offered.get(i));
      }
    }
    return forSpark;
  }

  public List<Predicate> pushed() {
    return List.copyOf(pushed);
  }

  /** A read, of only the rows that pass what was pushed. */
  public ReadSpec applyTo(ReadSpec read) {
    Filter all = Filter.allOf(required).and(Filter.allOf(sharedBounds));
    return isOptional() ? read.narrowedBy(all) : read.where(all);
  }

  /**
   * Whether Spark would reach the same rows if Lance ignored the filter. A bound implies IS NOT
   * NULL.
   */
  public boolean isOptional() {
    Set<FilterColumn> bounded =
        sharedBounds.stream().flatMap(Filter::columns).collect(Collectors.toSet());
    return required.stream()
        .allMatch(
            filter ->
                filter instanceof Filter.IsNull test
                    && test.negated()
                    && bounded.contains(test.column()));
  }

  private static boolean isBound(Filter filter) {
    return (filter instanceof Filter.Comparison test && test.operator().isBound())
        || (filter instanceof Filter.ColumnComparison pair && pair.operator().isBound());
  }

  /** Spark logs each pushed predicate, and fails on a NULL decimal or binary in one. */
  private static boolean mentionsNull(Expression expression) {
    return (expression instanceof Literal<?> literal && literal.value() == null)
        || Arrays.stream(expression.children()).anyMatch(FilterPushdown::mentionsNull);
  }
}
