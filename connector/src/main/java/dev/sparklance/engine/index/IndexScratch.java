package dev.sparklance.engine.index;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.file.BatchFeed;
import dev.sparklance.engine.file.FilledBatch;
import dev.sparklance.schema.Fields;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.Dataset;

/** Small tables in memory, for what lance-core can only do to a table. */
final class IndexScratch {
  static final String COLUMN = "value";

  private IndexScratch() {}

  static Dataset ofVectors(List<float[]> vectors) {
    int dimension = vectors.get(0).length;
    Field item =
        Fields.of("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE), true);
    try (FixedSizeListVector column =
        (FixedSizeListVector)
            Fields.of(COLUMN, new ArrowType.FixedSizeList(dimension), false, item)
                .createVector(Native.allocator())) {
      column.setInitialCapacity(vectors.size());
      column.allocateNew();
      Float4Vector numbers = (Float4Vector) column.getDataVector();
      for (int row = 0; row < vectors.size(); row++) {
        column.setNotNull(row);
        float[] vector = vectors.get(row);
        for (int i = 0; i < dimension; i++) {
          numbers.setSafe(row * dimension + i, vector[i]);
        }
      }
      column.setValueCount(vectors.size());
      return of(column, "memory://" + UUID.randomUUID());
    }
  }

  /** A row's id is its place in the list. */
  static Dataset ofTexts(List<byte[]> texts, String uri) {
    try (LargeVarCharVector column = new LargeVarCharVector(COLUMN, Native.allocator())) {
      for (int row = 0; row < texts.size(); row++) {
        column.setSafe(row, texts.get(row));
      }
      column.setValueCount(texts.size());
      return of(column, uri);
    }
  }

  private static Dataset of(FieldVector column, String uri) {
    VectorSchemaRoot root = VectorSchemaRoot.of(column);
    AtomicBoolean sent = new AtomicBoolean();
    return BatchFeed.feed(
        root.getSchema(),
        () ->
            sent.getAndSet(true)
                ? Optional.empty()
                : Optional.of(new FilledBatch(new VectorUnloader(root).getRecordBatch(), Map.of())),
        stream ->
            Dataset.write().allocator(Native.allocator()).stream(stream)
                .uri(uri)
                .maxRowsPerFile(Integer.MAX_VALUE)
                .execute());
  }
}
