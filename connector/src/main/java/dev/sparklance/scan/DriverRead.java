package dev.sparklance.scan;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;

/** A read that costs less than the Spark job for it would. */
public interface DriverRead {
  /** Nothing if they turn out to be many, or large. */
  Optional<List<InternalRow>> rows();
}
