package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.error.LanceException;
import java.util.List;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Some of a read's rows, ready to be opened. */
public interface Part {
  Batches open();

  /** Its rows in the current batch. */
  ColumnarBatch present(Batches batch);

  /** Smaller parts for the rows not yet delivered, or none if this one cannot be cut. */
  List<Part> remainder(long delivered);

  /** Where pages end is not known, so rows that span two are fetched in ever smaller runs. */
  default List<Part> recoverFrom(LanceException failure, long delivered) {
    List<Part> parts = LanceException.spansPages(failure) ? remainder(delivered) : List.of();
    if (parts.isEmpty()) {
      throw failure;
    }
    return parts;
  }
}
