package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.engine.workaround.PageClashes;
import dev.sparklance.error.LanceException;
import dev.sparklance.scan.ReadSpec;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Rows that are fetched by id. */
record FetchPart(Snapshot snapshot, Projection projection, RowRefs rows) implements Part {
  /** Runs of at most {@code batchRows}, in order. */
  static List<Part> of(ReadSpec spec, RowRefs rows, int batchRows) {
    Projection projection = new Projection(spec, false);
    WideRows wide = new WideRows(spec, projection.paths());
    return new PageClashes(spec.snapshot(), projection.paths())
        .separate(rows).stream()
            .flatMap(some -> wide.fetches(some, batchRows).stream())
            .<Part>map(run -> new FetchPart(spec.snapshot(), projection, run))
            .toList();
  }

  @Override
  public Set<ReadPath> paths() {
    return Set.of(ReadPath.FETCH);
  }

  @Override
  public Batches open() {
    return Batches.take(snapshot, rows, projection.paths());
  }

  @Override
  public ColumnarBatch present(Batches batch) {
    if (batch.rows() > rows.size()) {
      throw new LanceException(
          "Lance returned %d rows of %s instead of %d. %s"
              .formatted(batch.rows(), snapshot, rows.size(), LanceException.DAMAGED_LIST),
          null);
    }
    return projection.present(batch);
  }

  @Override
  public List<Part> remainder(long delivered) {
    int middle = rows.size() / 2;
    return middle == 0 || delivered > 0
        ? List.of()
        : List.of(
            new FetchPart(snapshot, projection, rows.slice(0, middle)),
            new FetchPart(snapshot, projection, rows.slice(middle, rows.size())));
  }
}
