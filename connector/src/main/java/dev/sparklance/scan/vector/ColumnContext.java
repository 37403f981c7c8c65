package dev.sparklance.scan.vector;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.BlobBatch;
import dev.sparklance.error.Refusal;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.complex.StructVector;

/**
 * Which column is being read, and how.
 *
 * @param batch the batch that holds it
 * @param rowIds gives the ids of the batch's rows, by which blobs are opened
 */
public record ColumnContext(
    Snapshot snapshot,
    List<String> path,
    boolean truncatesNanos,
    Batches batch,
    Supplier<List<Long>> rowIds) {
  ColumnContext child(String name) {
    return new ColumnContext(
        snapshot,
        Stream.concat(path.stream(), Stream.of(name)).toList(),
        truncatesNanos,
        batch,
        rowIds);
  }

  BlobBatch blobs(StructVector descriptors) {
    return batch.closeWithBatch(new BlobBatch(snapshot, path, rowIds.get(), descriptors));
  }

  Refusal refusal(String value, String why) {
    return Refusal.invalidValue(
        snapshot.table(),
        "column '%s' holds %s, but %s.".formatted(String.join(".", path), value, why));
  }
}
