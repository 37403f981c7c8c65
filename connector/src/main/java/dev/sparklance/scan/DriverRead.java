package dev.sparklance.scan;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;

/** A read that costs less than the Spark job for it would. */
public interface DriverRead {
  /**
   * The read's rows. Nothing if they turn out to be too many or too large, and need a job after
   * all.
   */
  Optional<List<InternalRow>> rows();
}
