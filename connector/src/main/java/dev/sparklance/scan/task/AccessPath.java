package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.filter.Filter;

/** How a task gets the rows of one range. */
public sealed interface AccessPath {
  /** A probe has found that few rows pass the filter, and which. */
  record FetchById(RowRefs rows) implements AccessPath {}

  /**
   * Lance scans the range. The filter keeps all rows if there is none, or if it is left to Spark.
   */
  record Scan(Filter filter) implements AccessPath {}
}
