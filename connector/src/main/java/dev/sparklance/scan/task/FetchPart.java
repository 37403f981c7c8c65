package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.workaround.PageClashes;
import dev.sparklance.error.LanceException;
import dev.sparklance.scan.ReadSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Rows that are fetched by id. */
record FetchPart(Snapshot snapshot, Projection projection, long[] rowIds) implements Part {
  /** Runs of at most {@code batchRows}, in order. */
  static List<Part> of(ReadSpec spec, long[] rowIds, int batchRows) {
    Projection projection = new Projection(spec, false);
    WideRows wide = new WideRows(spec, projection.paths());
    return new PageClashes(spec.snapshot(), projection.paths())
        .separate(rowIds).stream()
            .flatMap(ids -> wide.fetches(ids, batchRows).stream())
            .<Part>map(run -> new FetchPart(spec.snapshot(), projection, run))
            .toList();
  }

  @Override
  public Set<ReadPath> paths() {
    return Set.of(ReadPath.FETCH);
  }

  @Override
  public Batches open() {
    return Batches.take(snapshot, Arrays.stream(rowIds).boxed().toList(), projection.paths());
  }

  @Override
  public ColumnarBatch present(Batches batch) {
    if (batch.rows() > rowIds.length) {
      throw new LanceException(
          "Lance returned %d rows of %s instead of %d. %s"
              .formatted(batch.rows(), snapshot, rowIds.length, LanceException.DAMAGED_LIST),
          null);
    }
    return projection.present(batch);
  }

  @Override
  public List<Part> remainder(long delivered) {
    int middle = rowIds.length / 2;
    return middle == 0 || delivered > 0
        ? List.of()
        : List.of(
            new FetchPart(snapshot, projection, Arrays.copyOfRange(rowIds, 0, middle)),
            new FetchPart(snapshot, projection, Arrays.copyOfRange(rowIds, middle, rowIds.length)));
  }
}
