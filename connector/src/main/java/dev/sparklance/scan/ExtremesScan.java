package dev.sparklance.scan;

import java.util.List;

/**
 * Returns the rows that may beat an index's MIN or MAX. Each is its own extreme, and Spark combines
 * them.
 */
final class ExtremesScan extends LanceScan {
  ExtremesScan(ReadSpec spec) {
    super(spec, List.of());
  }

  @Override
  List<String> pushedOperators() {
    return List.of("PushedAggregates: [MIN and MAX from indexes]");
  }
}
