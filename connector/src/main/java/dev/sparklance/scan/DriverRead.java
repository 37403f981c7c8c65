package dev.sparklance.scan;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;

/** A read that costs less than the Spark job for it would. */
public interface DriverRead {
  /**
   * The read's rows. Nothing if they turn out to be too many or too large, and need a job after
   * all.
   */
  Optional<Stream<InternalRow>> rows();

  /** A scan that may be such a read. */
  interface Source {
    /** This scan as the driver can do it, if it needs no job. */
    Optional<DriverRead> onDriver();
  }
}
