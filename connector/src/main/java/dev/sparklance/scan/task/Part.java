package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.workaround.PageClashes;
import dev.sparklance.error.LanceException;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** One call of Lance, a scan or a fetch, that gives some of a read's rows. */
public interface Part {
  /** The ways of reading that it uses. */
  Set<ReadPath> paths();

  Batches open();

  /** Its rows in the current batch. */
  ColumnarBatch present(Batches batch);

  /** Smaller parts for the rows not yet delivered, or none if this one cannot be cut. */
  List<Part> remainder(long delivered);

  /** Where pages end is not known, so rows that span two are fetched in ever smaller runs. */
  default List<Part> recoverFrom(LanceException failure, long delivered) {
    List<Part> parts = PageClashes.explain(failure) ? remainder(delivered) : List.of();
    if (parts.isEmpty()) {
      throw failure;
    }
    return parts;
  }
}
