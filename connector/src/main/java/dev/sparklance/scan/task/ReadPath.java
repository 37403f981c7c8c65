package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ways in which rows are read. Each that is taken is logged at the level DEBUG. */
public enum ReadPath {
  SCAN,
  CUT_FRAGMENT,
  FILTERED_SCAN,
  FILTER_LEFT_TO_SPARK,
  FETCH,
  TOP_N,
  DELETION_MASK,
  AGGREGATE,
  COUNT,
  DRIVER_LOOKUP,
  INDEX_EXTREMES,
  RUNTIME_FILTER;

  private static final Logger LOG = LoggerFactory.getLogger(ReadPath.class);

  public void log(Snapshot table) {
    LOG.debug("{} of {}", this, table);
  }
}
