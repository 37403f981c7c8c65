package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ways in which rows are read. Each that is taken is logged at the level DEBUG. */
public enum ReadPath {
  DECODE("fragments decoded in the JVM"),
  SCAN("ranges scanned"),
  CUT_FRAGMENT("parts of fragments scanned"),
  FILTERED_SCAN("ranges filtered by Lance"),
  FILTER_LEFT_TO_SPARK("ranges filtered by Spark"),
  FETCH("fetches by row id"),
  TOP_N("ranges sorted by Lance"),
  DELETION_MASK("ranges with deletions masked"),
  AGGREGATE(null),
  JVM_AGGREGATE(null),
  COUNT(null),
  DRIVER_LOOKUP(null),
  DRIVER_AGGREGATE(null),
  INDEX_EXTREMES(null),
  STATISTICS(null),
  JOIN_KEYS(null),
  RUNTIME_FILTER(null);

  private static final Logger LOG = LoggerFactory.getLogger(ReadPath.class);

  /** The name of its metric in Spark's UI, if tasks choose it. The others show in the plan. */
  final @Nullable String metric;

  ReadPath(@Nullable String metric) {
    this.metric = metric;
  }

  public void log(Snapshot table) {
    LOG.debug("{} of {}", this, table);
  }
}
