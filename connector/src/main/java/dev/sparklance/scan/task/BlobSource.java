package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.BlobBatch;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.vector.BlobColumn;
import dev.sparklance.scan.vector.Columns;
import dev.sparklance.schema.Fields;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * A column that holds blobs. It is fetched by row id, since scanning it with a filter aborts the
 * JVM.
 */
final class BlobSource implements ColumnSource {
  private final Snapshot snapshot;
  private final List<String> column;
  private final BiFunction<Batches, List<Long>, ColumnVector> present;

  private BlobSource(
      Snapshot snapshot, String column, BiFunction<Batches, List<Long>, ColumnVector> present) {
    this.snapshot = snapshot;
    this.column = List.of(column);
    this.present = present;
  }

  /** A blob's bytes, or a struct with blobs in it. */
  static BlobSource values(ReadSpec spec, Field stored, DataType type) {
    if (Fields.flatten(stored)
        .anyMatch(
            field ->
                !Fields.isBlob(field) && !Fields.isPlainStruct(field) && Fields.holdsBlob(field))) {
      throw Refusal.unsupported(
          spec.snapshot().table(),
          "column '%s' holds blobs inside a list or a map, which lance-core 7 cannot read. Leave the column out."
              .formatted(stored.getName()));
    }
    List<String> path = List.of(stored.getName());
    return new BlobSource(
        spec.snapshot(),
        stored.getName(),
        (fetched, rowIds) ->
            Columns.of(
                fetched.vector(path), type, Projection.context(spec, path, fetched, () -> rowIds)));
  }

  /** The size or the URI of a top-level blob. */
  static BlobSource fact(Snapshot snapshot, String column, BlobColumn.Part part, DataType type) {
    List<String> path = List.of(column);
    return new BlobSource(
        snapshot,
        column,
        (fetched, rowIds) ->
            new BlobColumn(
                type,
                fetched.closeWithBatch(
                    new BlobBatch(snapshot, path, rowIds, (StructVector) fetched.vector(path))),
                part));
  }

  @Override
  public List<List<String>> paths() {
    return List.of(ROW_ID);
  }

  @Override
  public ColumnVector column(Batches batch) {
    List<Long> rowIds = batch.rowIds();
    Batches fetched = batch.closeWithBatch(Batches.take(snapshot, rowIds, List.of(column)));
    if (!fetched.next() || fetched.rows() != rowIds.size()) {
      throw new IllegalStateException(
          "Lance returned %d of %d rows of %s".formatted(fetched.rows(), rowIds.size(), snapshot));
    }
    return present.apply(fetched, rowIds);
  }
}
