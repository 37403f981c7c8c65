package dev.sparklance.scan;

import dev.sparklance.filter.FilterTranslator;
import java.util.List;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * Returns the rows that may beat an index's MIN or MAX. Each is its own extreme, and Spark combines
 * them.
 */
final class ExtremesScan extends LanceScan {
  ExtremesScan(ReadSpec spec, Predicate candidates, FilterTranslator translator) {
    super(spec.where(translator.narrowing(List.of(candidates))), List.of(candidates));
  }
}
