package dev.sparklance.scan.task;

import java.util.Iterator;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;

/** Gives some rows as groups, and as they are where it cannot aggregate them. */
public interface GroupSource extends AutoCloseable {
  /** The next groups or rows, which frees the last. */
  Optional<Iterator<InternalRow>> next();

  /** Whether those are groups. */
  boolean isAggregated();

  @Override
  void close();
}
